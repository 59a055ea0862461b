ARG BASE=python:3.15-slim

FROM ${BASE} AS runtime
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1 PIP_DISABLE_PIP_VERSION_CHECK=1
# The official image has no bytecode, and a pod, whose root is read-only, would compile it at every start.
RUN python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"
# The user owns the venv, so that a derived image can `pip install` without becoming root.
RUN useradd --uid 10001 --user-group --create-home app \
    && install -d -o app -g app /app /opt/venv
USER 10001
COPY --chown=10001:10001 requirements/runtime.txt /opt/requirements.txt
RUN python3 -m venv /opt/venv && pip install --no-cache-dir --requirement /opt/requirements.txt
WORKDIR /app
ENTRYPOINT ["kafkalistener"]

FROM runtime AS build
COPY --chown=10001:10001 requirements/dev.txt /opt/constraints.txt
RUN pip install --no-cache-dir --constraint /opt/constraints.txt hatchling
COPY --chown=10001:10001 . .
RUN hatchling build --target wheel --directory /tmp/dist \
    && pip install --no-cache-dir --no-deps --no-warn-script-location --root /tmp/root /tmp/dist/*.whl

FROM runtime
COPY --from=build --chown=10001:10001 /tmp/root/opt/venv /opt/venv
