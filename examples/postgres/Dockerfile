ARG BASE=kafkalistener:0.1.0
FROM ${BASE}
RUN pip install --no-cache-dir "psycopg[binary]>=3.2,<4"
COPY database.py deduplicate.py exactly_once.py ./
