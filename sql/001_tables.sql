-- The node runs this on first use. To run it by hand, into a schema of your choice:
--   psql --single-transaction -c 'SET search_path TO my_schema' -f 001_tables.sql
--
-- The first three tables may exist already, made for a hand-built workflow. They are created in
-- that shape and then only added to, so that adopted and new tables end up alike.

CREATE TABLE IF NOT EXISTS llm_requests (
  id             serial PRIMARY KEY,
  prompt_hash    text NOT NULL,
  prompt_text    text NOT NULL,
  final_provider text,
  final_output   text,
  degraded       boolean DEFAULT false,
  created_at     timestamp DEFAULT now()
);

CREATE TABLE IF NOT EXISTS llm_attempts (
  id          serial PRIMARY KEY,
  request_id  integer REFERENCES llm_requests (id),
  provider    text NOT NULL,
  http_status integer,
  valid       boolean,
  fail_reason text,
  latency_ms  integer,
  created_at  timestamp DEFAULT now()
);

CREATE TABLE IF NOT EXISTS llm_provider_health (
  provider             text PRIMARY KEY,
  consecutive_failures integer DEFAULT 0,
  circuit_open         boolean DEFAULT false,
  cooldown_until       timestamp
);

-- Rows without a chain were written by someone else. They are never served, counted or deleted.
ALTER TABLE llm_requests
  ADD COLUMN IF NOT EXISTS chain           text,
  ADD COLUMN IF NOT EXISTS request_uuid    uuid,
  -- created_at has no time zone, so ages are never measured from it.
  ADD COLUMN IF NOT EXISTS logged_at       timestamptz,
  ADD COLUMN IF NOT EXISTS status          text,
  ADD COLUMN IF NOT EXISTS model           text,
  ADD COLUMN IF NOT EXISTS row_model       text,
  ADD COLUMN IF NOT EXISTS by_primary      boolean,
  ADD COLUMN IF NOT EXISTS cached          boolean,
  ADD COLUMN IF NOT EXISTS drill           boolean,
  ADD COLUMN IF NOT EXISTS latency_ms      integer,
  ADD COLUMN IF NOT EXISTS reusable        boolean,
  ADD COLUMN IF NOT EXISTS erase_output_at timestamptz;

ALTER TABLE llm_attempts
  ADD COLUMN IF NOT EXISTS model         text,
  ADD COLUMN IF NOT EXISTS message       text,
  ADD COLUMN IF NOT EXISTS input_tokens  bigint,
  ADD COLUMN IF NOT EXISTS output_tokens bigint,
  ADD COLUMN IF NOT EXISTS cost_usd      double precision;

ALTER TABLE llm_provider_health
  ADD COLUMN IF NOT EXISTS chain       text,
  ADD COLUMN IF NOT EXISTS circuit_key text;

CREATE INDEX IF NOT EXISTS llm_chain_requests_by_time
  ON llm_requests (chain, logged_at) WHERE chain IS NOT NULL;
CREATE INDEX IF NOT EXISTS llm_chain_requests_by_uuid
  ON llm_requests (request_uuid) WHERE request_uuid IS NOT NULL;
CREATE INDEX IF NOT EXISTS llm_chain_answers
  ON llm_requests (prompt_hash, logged_at DESC) WHERE reusable;
CREATE INDEX IF NOT EXISTS llm_chain_answers_to_erase
  ON llm_requests (erase_output_at) WHERE erase_output_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS llm_chain_attempts_by_request
  ON llm_attempts (request_id);

CREATE TABLE IF NOT EXISTS llm_circuits (
  chain      text NOT NULL,
  key        text NOT NULL,
  provider   text NOT NULL,
  model      text NOT NULL,
  circuit    jsonb NOT NULL,
  changed_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (chain, key)
);

-- Things that may happen once per period across all workers: alerts and early probes.
CREATE TABLE IF NOT EXISTS llm_windows (
  chain            text NOT NULL,
  name             text NOT NULL,
  ends_at          timestamptz NOT NULL,
  held_back        integer NOT NULL DEFAULT 0,
  held_back_before integer NOT NULL DEFAULT 0,
  PRIMARY KEY (chain, name)
);

CREATE TABLE IF NOT EXISTS llm_chain_migrations (
  version    integer PRIMARY KEY,
  applied_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO llm_chain_migrations (version) VALUES (1) ON CONFLICT DO NOTHING;
