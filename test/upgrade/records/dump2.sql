CREATE SCHEMA released;
CREATE TABLE released.llm_attempts (
    id integer NOT NULL,
    request_id integer,
    provider text NOT NULL,
    http_status integer,
    valid boolean,
    fail_reason text,
    latency_ms integer,
    created_at timestamp without time zone DEFAULT now(),
    model text,
    message text,
    input_tokens bigint,
    output_tokens bigint,
    cost_usd double precision,
    first_token_ms integer,
    purpose text
);
CREATE SEQUENCE released.llm_attempts_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE released.llm_attempts_id_seq OWNED BY released.llm_attempts.id;
CREATE TABLE released.llm_chain_migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL,
    revision integer DEFAULT 1 NOT NULL
);
CREATE TABLE released.llm_circuits (
    chain text NOT NULL,
    key text NOT NULL,
    provider text NOT NULL,
    model text NOT NULL,
    circuit jsonb NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE released.llm_provider_health (
    provider text NOT NULL,
    consecutive_failures integer DEFAULT 0,
    circuit_open boolean DEFAULT false,
    cooldown_until timestamp without time zone,
    chain text,
    circuit_key text
);
CREATE TABLE released.llm_requests (
    id integer NOT NULL,
    prompt_hash text NOT NULL,
    prompt_text text NOT NULL,
    final_provider text,
    final_output text,
    degraded boolean DEFAULT false,
    created_at timestamp without time zone DEFAULT now(),
    chain text,
    request_uuid uuid,
    logged_at timestamp with time zone,
    status text,
    model text,
    row_model text,
    by_primary boolean,
    cached boolean,
    drill boolean,
    latency_ms integer,
    reusable boolean,
    erase_output_at timestamp with time zone,
    scope text
);
CREATE SEQUENCE released.llm_requests_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE released.llm_requests_id_seq OWNED BY released.llm_requests.id;
CREATE TABLE released.llm_spend (
    chain text NOT NULL,
    day date NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    slot smallint NOT NULL,
    usd numeric NOT NULL,
    CONSTRAINT llm_spend_kind_check CHECK ((kind = ANY (ARRAY['row'::text, 'scope'::text])))
);
CREATE TABLE released.llm_state (
    chain text NOT NULL,
    name text NOT NULL,
    state json NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE released.llm_windows (
    chain text NOT NULL,
    name text NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    held_back integer DEFAULT 0 NOT NULL,
    held_back_before integer DEFAULT 0 NOT NULL
);
ALTER TABLE ONLY released.llm_attempts ALTER COLUMN id SET DEFAULT nextval('released.llm_attempts_id_seq'::regclass);
ALTER TABLE ONLY released.llm_requests ALTER COLUMN id SET DEFAULT nextval('released.llm_requests_id_seq'::regclass);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (1, 1, 'anthropic', 200, true, NULL, 51, '2027-01-02 13:48:31.597328', 'model', NULL, 10, 20, 0.02, 36, 'first');
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (2, 2, 'anthropic', 200, true, NULL, 13, '2027-01-02 13:48:31.649839', 'model', NULL, 10, 20, 0.02, 7, 'first');
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (3, 3, 'anthropic', 401, false, 'auth_failed', 14, '2027-01-02 13:48:31.719611', 'model', '127.0.0.1:41067 refused the API key. Put a valid key in the credential. It said: invalid x-api-key', 0, 0, 0, NULL, 'first');
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (4, 3, 'openai', 200, true, NULL, 17, '2027-01-02 13:48:31.719611', 'model', NULL, 10, 20, 0.02, 9, 'failover');
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (5, 4, 'anthropic', 401, false, 'auth_failed', 6, '2027-01-02 13:48:31.793258', 'model', '127.0.0.1:41067 refused the API key. Put a valid key in the credential. It said: invalid x-api-key', 0, 0, 0, NULL, 'first');
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (6, 4, 'openai', 429, false, 'rate_limited', 12, '2027-01-02 13:48:31.793258', 'model', '127.0.0.1:41067 is rate-limiting this key. If this is frequent, lower Concurrency (concurrency) or raise the plan. It said: Rate limit reached on requests per min.', 0, 0, 0, NULL, 'failover');
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (7, 4, 'gemini', 200, true, NULL, 14, '2027-01-02 13:48:31.793258', 'model', NULL, 10, 20, 0.02, 14, 'failover');
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd, first_token_ms, purpose) VALUES (8, 5, 'gemini', 500, false, 'server_error', 10, '2027-01-02 13:48:31.83055', 'model', '127.0.0.1:41067 is failing or overloaded. This usually passes. It said: An internal error has occurred.', 0, 0, 0, NULL, 'failover');
INSERT INTO released.llm_chain_migrations (version, applied_at, revision) VALUES (1, '2027-01-02 13:48:31.490916+00', 2);
INSERT INTO released.llm_circuits (chain, key, provider, model, circuit, changed_at) VALUES ('stored', 'd40c8abd71d2a1b25b14265264d77ea0b1dd92f95930f9daed676707276e993b', 'anthropic', 'model', '{"lease": null, "state": "open", "until": 1798897713745, "recent": "xx", "triedAt": 1798897711745, "failures": 2, "openedAt": 1798897711745, "openedBy": "consecutive", "lastCause": "auth_failed", "generation": 1}', '2027-01-02 13:48:31.747086+00');
INSERT INTO released.llm_circuits (chain, key, provider, model, circuit, changed_at) VALUES ('stored', '35aa3f41fff18a66c2bb8607154627c10f1c4f512b503e7f1e6c4602366ce49c', 'openai', 'model', '{"state": "resting", "until": 1798898611765, "failures": 0, "lastCause": "rate_limited", "generation": 1}', '2027-01-02 13:48:31.770041+00');
INSERT INTO released.llm_circuits (chain, key, provider, model, circuit, changed_at) VALUES ('stored', 'ea2c7cf1931df4270c2a2079be05682a02ecc58263d2da89aea8aa41efafa182', 'gemini', 'model', '{"state": "closed", "recent": "x", "failures": 1, "lastCause": "server_error", "generation": 0}', '2027-01-02 13:48:31.825721+00');
INSERT INTO released.llm_provider_health (provider, consecutive_failures, circuit_open, cooldown_until, chain, circuit_key) VALUES ('anthropic', 2, true, '2027-01-02 13:48:33.745', 'stored', 'd40c8abd71d2a1b25b14265264d77ea0b1dd92f95930f9daed676707276e993b');
INSERT INTO released.llm_provider_health (provider, consecutive_failures, circuit_open, cooldown_until, chain, circuit_key) VALUES ('openai', 0, true, '2027-01-02 14:03:31.765', 'stored', '35aa3f41fff18a66c2bb8607154627c10f1c4f512b503e7f1e6c4602366ce49c');
INSERT INTO released.llm_provider_health (provider, consecutive_failures, circuit_open, cooldown_until, chain, circuit_key) VALUES ('gemini', 1, false, NULL, 'stored', 'ea2c7cf1931df4270c2a2079be05682a02ecc58263d2da89aea8aa41efafa182');
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at, scope) VALUES (1, '4689f7fc013bc5b907b14b4a520fee705ba5145e95a181699b20e1bcae3265d5', 'First', 'anthropic', 'First answer', false, '2027-01-02 13:48:31.597328', 'stored', '4ae9be0e-97c6-4c7d-90a3-8576e9da1150', '2027-01-02 13:48:31.596773+00', 'success', 'model', 'model', true, false, false, 151, true, NULL, '');
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at, scope) VALUES (2, 'c63cba4668a78f150383cca7ba486b8ea30c788109755ecfca968ef47e4f1aa7', 'Of a caller', 'anthropic', 'First answer', false, '2027-01-02 13:48:31.649839', 'stored', '83aadad6-91ea-449e-8685-a3bf060b5a52', '2027-01-02 13:48:31.649717+00', 'success', 'model', 'model', true, false, false, 29, true, NULL, 'ann');
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at, scope) VALUES (3, '132fdaad36a9ce324e07c5bede2be196e8ff9d2987b74a52e5cccd8110bf2f1d', 'Second', 'openai', 'Zweite Antwort 🙂', false, '2027-01-02 13:48:31.719611', 'stored', '77fc2039-e46e-414e-97bc-1e8fcc473342', '2027-01-02 13:48:31.719526+00', 'success', 'model', 'model', false, false, false, 44, true, NULL, '');
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at, scope) VALUES (4, 'ddbb47bddc96dc17a0333c0a38e12d600803990a1b1d6c4ecc8f0b2f2a8bf6f1', 'Third', 'gemini', 'This is a practice answer from gemini. No real model was called, and nothing was spent.', false, '2027-01-02 13:48:31.793258', 'stored', '8850c3cd-416c-44e8-95b2-1a40639f0076', '2027-01-02 13:48:31.793185+00', 'success', 'model', 'model', false, false, false, 60, true, NULL, '');
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at, scope) VALUES (5, 'e51d4260e05df81806cc79175a392bb1e546c7df6fc6affb312d3ca28361804b', 'Fourth', NULL, NULL, true, '2027-01-02 13:48:31.83055', 'stored', '193f5b13-26c9-4c9d-aa50-b1c0d276afe0', '2027-01-02 13:48:31.830462+00', 'degraded', NULL, NULL, false, false, false, 20, false, NULL, '');
INSERT INTO released.llm_spend (chain, day, kind, name, slot, usd) VALUES ('stored', '2027-01-02', 'row', 'anthropic', 6, 0.02);
INSERT INTO released.llm_spend (chain, day, kind, name, slot, usd) VALUES ('stored', '2027-01-02', 'row', 'anthropic', 7, 0.02);
INSERT INTO released.llm_spend (chain, day, kind, name, slot, usd) VALUES ('stored', '2027-01-02', 'scope', '49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1', 7, 0.02);
INSERT INTO released.llm_spend (chain, day, kind, name, slot, usd) VALUES ('stored', '2027-01-02', 'row', 'openai', 7, 0.02);
INSERT INTO released.llm_spend (chain, day, kind, name, slot, usd) VALUES ('stored', '2027-01-02', 'row', 'gemini', 7, 0.02);
INSERT INTO released.llm_state (chain, name, state, changed_at) VALUES ('stored', 'retention', '2592000000', '2027-01-02 13:48:31.597328+00');
INSERT INTO released.llm_state (chain, name, state, changed_at) VALUES ('stored', 'incident', '{"row anthropic":{"startedAt":1798897711724,"lastHitAt":1798897711797,"relapses":0,"hits":2,"stale":0,"alerts":1,"nextAlertAt":1798898011724},"outage":{"startedAt":1798897711833,"lastHitAt":1798897711833,"relapses":0,"hits":1,"stale":0,"alerts":1,"nextAlertAt":1798898011833}}', '2027-01-02 13:48:31.833593+00');
INSERT INTO released.llm_windows (chain, name, ends_at, held_back, held_back_before) VALUES ('stored', 'budget scope spent nsjM-w_enh-6vm81JpDVSc5N5aClElpFGB2FdlmXrLU', '2027-01-03 00:00:00.006811+00', 0, 0);
SELECT pg_catalog.setval('released.llm_attempts_id_seq', 8, true);
SELECT pg_catalog.setval('released.llm_requests_id_seq', 5, true);
ALTER TABLE ONLY released.llm_attempts
    ADD CONSTRAINT llm_attempts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY released.llm_chain_migrations
    ADD CONSTRAINT llm_chain_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY released.llm_circuits
    ADD CONSTRAINT llm_circuits_pkey PRIMARY KEY (chain, key);
ALTER TABLE ONLY released.llm_provider_health
    ADD CONSTRAINT llm_provider_health_pkey PRIMARY KEY (provider);
ALTER TABLE ONLY released.llm_requests
    ADD CONSTRAINT llm_requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY released.llm_spend
    ADD CONSTRAINT llm_spend_pkey PRIMARY KEY (chain, day, kind, name, slot);
ALTER TABLE ONLY released.llm_state
    ADD CONSTRAINT llm_state_pkey PRIMARY KEY (chain, name);
ALTER TABLE ONLY released.llm_windows
    ADD CONSTRAINT llm_windows_pkey PRIMARY KEY (chain, name);
CREATE INDEX llm_chain_answers ON released.llm_requests USING btree (prompt_hash, logged_at DESC) WHERE reusable;
CREATE INDEX llm_chain_answers_to_erase ON released.llm_requests USING btree (erase_output_at) WHERE (erase_output_at IS NOT NULL);
CREATE INDEX llm_chain_attempts_by_request ON released.llm_attempts USING btree (request_id);
CREATE INDEX llm_chain_requests_by_time ON released.llm_requests USING btree (chain, logged_at) WHERE (chain IS NOT NULL);
CREATE INDEX llm_chain_requests_by_uuid ON released.llm_requests USING btree (request_uuid) WHERE (request_uuid IS NOT NULL);
CREATE UNIQUE INDEX llm_chain_requests_once ON released.llm_requests USING btree (request_uuid) WHERE (scope IS NOT NULL);
ALTER TABLE ONLY released.llm_attempts
    ADD CONSTRAINT llm_attempts_request_id_fkey FOREIGN KEY (request_id) REFERENCES released.llm_requests(id);
