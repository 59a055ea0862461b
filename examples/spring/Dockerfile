ARG BASE=debian:stable-slim
FROM ${BASE} AS java
RUN mkdir -p /usr/share/man/man1 && apt-get update \
    && apt-get install --yes --no-install-recommends default-jre-headless

FROM java AS build
RUN apt-get install --yes --no-install-recommends default-jdk-headless maven
WORKDIR /build
COPY pom.xml ./
COPY src src
ARG MAVEN_OPTS
RUN mvn --batch-mode --quiet --strict-checksums compile dependency:copy-dependencies

FROM java
COPY --from=build /build/target/dependency /app/lib
COPY --from=build /build/target/classes /app/classes
USER 10001
# A small heap and the quick compiler alone, so that a new pod starts in seconds.
ENTRYPOINT ["java", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", "/app/classes:/app/lib/*", "example.Shipping"]
