ARG BASE=eclipse-temurin:25-jre
ARG BUILD_BASE=maven:3.10-eclipse-temurin-25

FROM ${BUILD_BASE} AS build
WORKDIR /build
COPY pom.xml ./
COPY src src
ARG MAVEN_OPTS
RUN mvn --batch-mode --quiet --strict-checksums compile dependency:copy-dependencies

FROM ${BASE}
COPY --from=build /build/target/dependency /app/lib
COPY --from=build /build/target/classes /app/classes
USER 10001
# A small heap and the quick compiler alone, so that a new pod starts in seconds.
ENTRYPOINT ["java", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", "/app/classes:/app/lib/*", "example.Shipping"]
