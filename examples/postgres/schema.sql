CREATE TABLE payments (number bigserial PRIMARY KEY, account text NOT NULL, cents bigint NOT NULL);

-- For exactly_once.py. Each listener that shares the database needs a table of its own.
CREATE TABLE offsets (topic text, partition int, next bigint NOT NULL, PRIMARY KEY (topic, partition));

-- For deduplicate.py. Delete rows once they are older than any record that could come again.
CREATE TABLE handled (id text PRIMARY KEY, time timestamptz NOT NULL DEFAULT now());
