ARG BASE=kafkalistener:0.1.0
FROM ${BASE}
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY billing billing
