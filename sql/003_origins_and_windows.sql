-- The node runs this on first use. To run it by hand, as the owner of the tables:
--   psql --single-transaction -c 'SET search_path TO my_schema' -f 003_origins_and_windows.sql
--
-- It only adds, so workers of the releases before keep working beside newer ones.

-- Where a request ran, how it ended, and why its first row did not answer it.
ALTER TABLE llm_requests
  ADD COLUMN IF NOT EXISTS node_id       text,
  ADD COLUMN IF NOT EXISTS workflow_id   text,
  ADD COLUMN IF NOT EXISTS workflow_name text,
  ADD COLUMN IF NOT EXISTS execution_id  text,
  ADD COLUMN IF NOT EXISTS outcome       text,
  ADD COLUMN IF NOT EXISTS cause         text;

-- True if a call's tokens were estimated, and what a budget counted for a call without a price.
ALTER TABLE llm_attempts
  ADD COLUMN IF NOT EXISTS estimated        boolean,
  ADD COLUMN IF NOT EXISTS assumed_cost_usd double precision;

-- Each node of a chain deletes its own requests.
CREATE INDEX IF NOT EXISTS llm_chain_requests_by_node
  ON llm_requests (chain, node_id, logged_at) WHERE node_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS llm_chain_spend_by_day ON llm_spend (day);

-- Windows are kept in llm_state from here on. Only workers of earlier releases use llm_windows.
INSERT INTO llm_state (chain, name, state)
SELECT ' windows of ' || chain, 'window ' || name, json_build_object(
  'startedAt', floor(extract(epoch FROM now()) * 1000),
  'endsAt', floor(extract(epoch FROM ends_at) * 1000),
  'heldBack', held_back)
FROM llm_windows
ON CONFLICT DO NOTHING;

-- A report must know up to when the release before may have deleted a chain's log.
INSERT INTO llm_state (chain, name, state)
SELECT '', 'retention ' || chain, json_build_object(
  'keepMs', json_build_object(),
  'deletedUpTo', floor(extract(epoch FROM now()) * 1000 - state::text::float8))
FROM llm_state
WHERE name = 'retention' AND state::text <> '0'
ON CONFLICT DO NOTHING;

UPDATE llm_chain_migrations SET revision = greatest(revision, 3);
