-- The node runs this on first use. To run it by hand, as the owner of the tables:
--   psql --single-transaction -c 'SET search_path TO my_schema' -f 002_budgets_and_state.sql
--
-- It only adds, so workers of the release before keep working beside newer ones.

-- The caller: empty without a scope, and null in the rows of the release before.
ALTER TABLE llm_requests
  ADD COLUMN IF NOT EXISTS scope text;

-- A request whose write is repeated is logged once. Older rows are left out, so none can conflict.
CREATE UNIQUE INDEX IF NOT EXISTS llm_chain_requests_once
  ON llm_requests (request_uuid) WHERE scope IS NOT NULL;

-- The purpose is first, repair or failover.
ALTER TABLE llm_attempts
  ADD COLUMN IF NOT EXISTS first_token_ms integer,
  ADD COLUMN IF NOT EXISTS purpose        text;

-- Small JSON values that all workers share: an open incident, the last minute's calls.
CREATE TABLE IF NOT EXISTS llm_state (
  chain      text NOT NULL,
  name       text NOT NULL,
  state      json NOT NULL,
  changed_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (chain, name)
);

-- The known cost of a UTC day, for each row and for each caller (by the hash of its scope).
-- A total is the sum of its slots. Connections write to different ones, so that they do not queue.
CREATE TABLE IF NOT EXISTS llm_spend (
  chain text NOT NULL,
  day   date NOT NULL,
  kind  text NOT NULL CHECK (kind IN ('row', 'scope')),
  name  text NOT NULL,
  slot  smallint NOT NULL,
  usd   numeric NOT NULL,
  PRIMARY KEY (chain, day, kind, name, slot)
);

-- Whoever may use the circuits may use the new tables in the same way.
DO $$
DECLARE
  granted record;
BEGIN
  FOR granted IN
    SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee
    FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
    WHERE pg_class.oid = 'llm_circuits'::regclass
  LOOP
    EXECUTE format('GRANT %s ON llm_state, llm_spend TO %s', granted.privilege_type, granted.grantee);
  END LOOP;
END $$;

-- A release refuses a version that it does not know, so a file that only adds raises the revision.
ALTER TABLE llm_chain_migrations ADD COLUMN IF NOT EXISTS revision integer NOT NULL DEFAULT 1;
UPDATE llm_chain_migrations SET revision = greatest(revision, 2);
