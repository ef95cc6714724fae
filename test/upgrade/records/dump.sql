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
    cost_usd double precision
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
    applied_at timestamp with time zone DEFAULT now() NOT NULL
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
    erase_output_at timestamp with time zone
);
CREATE SEQUENCE released.llm_requests_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE released.llm_requests_id_seq OWNED BY released.llm_requests.id;
CREATE TABLE released.llm_windows (
    chain text NOT NULL,
    name text NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    held_back integer DEFAULT 0 NOT NULL,
    held_back_before integer DEFAULT 0 NOT NULL
);
ALTER TABLE ONLY released.llm_attempts ALTER COLUMN id SET DEFAULT nextval('released.llm_attempts_id_seq'::regclass);
ALTER TABLE ONLY released.llm_requests ALTER COLUMN id SET DEFAULT nextval('released.llm_requests_id_seq'::regclass);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd) VALUES (1, 1, 'anthropic', 200, true, NULL, 74, '2026-12-26 23:25:48.037445', 'model', NULL, 10, 20, 5e-05);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd) VALUES (2, 2, 'anthropic', 500, false, 'server_error', 12, '2026-12-26 23:25:48.09875', 'model', 'Anthropic is failing or overloaded. This usually passes.', 0, 0, 0);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd) VALUES (3, 2, 'openai', 200, true, NULL, 12, '2026-12-26 23:25:48.09875', 'model', NULL, 10, 20, 5e-05);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd) VALUES (4, 3, 'anthropic', 500, false, 'server_error', 12, '2026-12-26 23:25:48.20296', 'model', 'Anthropic is failing or overloaded. This usually passes.', 0, 0, 0);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd) VALUES (5, 3, 'openai', 429, false, 'rate_limited', 17, '2026-12-26 23:25:48.20296', 'model', '127.0.0.1:40249 is rate-limiting this key. If this is frequent, lower concurrency or raise the plan. It said: Rate limit reached', 0, 0, 0);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd) VALUES (6, 3, 'gemini', 500, false, 'server_error', 15, '2026-12-26 23:25:48.20296', 'model', 'Gemini is failing or overloaded. This usually passes.', 0, 0, 0);
INSERT INTO released.llm_attempts (id, request_id, provider, http_status, valid, fail_reason, latency_ms, created_at, model, message, input_tokens, output_tokens, cost_usd) VALUES (7, 4, 'gemini', 200, true, NULL, 6, '2026-12-26 23:25:48.222345', 'model', NULL, 10, 20, 5e-05);
INSERT INTO released.llm_chain_migrations (version, applied_at) VALUES (1, '2026-12-26 23:25:47.811281+00');
INSERT INTO released.llm_circuits (chain, key, provider, model, circuit, changed_at) VALUES ('stored', '27c4e9048e4cd4a325d4f4d4c6f7ff7c894ea53ef111dccff1154a43e33c8f7d', 'anthropic', 'model', '{"lease": null, "state": "open", "until": 1798327848137, "triedAt": 1798327548137, "failures": 2, "lastCause": "server_error", "generation": 1}', '2026-12-26 23:25:48.138886+00');
INSERT INTO released.llm_circuits (chain, key, provider, model, circuit, changed_at) VALUES ('stored', '4e998e452b0695ea529922042b2f974cc51210f96dc66f0759946cd5a386ff09', 'openai', 'model', '{"state": "resting", "until": 1798328148167, "failures": 0, "lastCause": "rate_limited", "generation": 1}', '2026-12-26 23:25:48.170411+00');
INSERT INTO released.llm_circuits (chain, key, provider, model, circuit, changed_at) VALUES ('stored', 'ac7def47f768265746b09511797030914a2334fd14ce0f258f679f6aefa37520', 'gemini', 'model', '{"state": "closed", "failures": 0, "lastCause": "server_error", "generation": 0}', '2026-12-26 23:25:48.227023+00');
INSERT INTO released.llm_provider_health (provider, consecutive_failures, circuit_open, cooldown_until, chain, circuit_key) VALUES ('anthropic', 2, true, '2026-12-26 23:30:48.137', 'stored', '27c4e9048e4cd4a325d4f4d4c6f7ff7c894ea53ef111dccff1154a43e33c8f7d');
INSERT INTO released.llm_provider_health (provider, consecutive_failures, circuit_open, cooldown_until, chain, circuit_key) VALUES ('openai', 0, true, '2026-12-26 23:35:48.167', 'stored', '4e998e452b0695ea529922042b2f974cc51210f96dc66f0759946cd5a386ff09');
INSERT INTO released.llm_provider_health (provider, consecutive_failures, circuit_open, cooldown_until, chain, circuit_key) VALUES ('gemini', 0, false, NULL, 'stored', 'ac7def47f768265746b09511797030914a2334fd14ce0f258f679f6aefa37520');
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at) VALUES (1, '4689f7fc013bc5b907b14b4a520fee705ba5145e95a181699b20e1bcae3265d5', 'First', 'anthropic', 'First answer', false, '2026-12-26 23:25:48.037445', 'stored', '78de63d4-9ef9-42b9-828f-38c4678e34ec', '2026-12-26 23:25:48.037445+00', 'success', 'model', 'model', true, false, false, 307, true, NULL);
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at) VALUES (2, '132fdaad36a9ce324e07c5bede2be196e8ff9d2987b74a52e5cccd8110bf2f1d', 'Second', 'openai', 'Zweite Antwort 🙂', false, '2026-12-26 23:25:48.09875', 'stored', '837a3ce1-122d-4da5-bf9b-5fd9dffad502', '2026-12-26 23:25:48.09875+00', 'success', 'model', 'model', false, false, false, 40, true, NULL);
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at) VALUES (3, 'ddbb47bddc96dc17a0333c0a38e12d600803990a1b1d6c4ecc8f0b2f2a8bf6f1', 'Third', NULL, NULL, true, '2026-12-26 23:25:48.20296', 'stored', 'b1846873-4e26-4c28-b40d-34c093d0f866', '2026-12-26 23:25:48.20296+00', 'degraded', NULL, NULL, false, false, false, 82, false, NULL);
INSERT INTO released.llm_requests (id, prompt_hash, prompt_text, final_provider, final_output, degraded, created_at, chain, request_uuid, logged_at, status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at) VALUES (4, 'e51d4260e05df81806cc79175a392bb1e546c7df6fc6affb312d3ca28361804b', 'Fourth', 'gemini', 'Fourth answer', false, '2026-12-26 23:25:48.222345', 'stored', '8cd5caa2-d2a4-49c9-8887-8b5c2ea532b3', '2026-12-26 23:25:48.222345+00', 'success', 'model', 'model', false, false, false, 10, true, NULL);
INSERT INTO released.llm_windows (chain, name, ends_at, held_back, held_back_before) VALUES ('stored', 'degraded', '2026-12-26 23:30:48.206138+00', 0, 0);
SELECT pg_catalog.setval('released.llm_attempts_id_seq', 7, true);
SELECT pg_catalog.setval('released.llm_requests_id_seq', 4, true);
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
ALTER TABLE ONLY released.llm_windows
    ADD CONSTRAINT llm_windows_pkey PRIMARY KEY (chain, name);
CREATE INDEX llm_chain_answers ON released.llm_requests USING btree (prompt_hash, logged_at DESC) WHERE reusable;
CREATE INDEX llm_chain_answers_to_erase ON released.llm_requests USING btree (erase_output_at) WHERE (erase_output_at IS NOT NULL);
CREATE INDEX llm_chain_attempts_by_request ON released.llm_attempts USING btree (request_id);
CREATE INDEX llm_chain_requests_by_time ON released.llm_requests USING btree (chain, logged_at) WHERE (chain IS NOT NULL);
CREATE INDEX llm_chain_requests_by_uuid ON released.llm_requests USING btree (request_uuid) WHERE (request_uuid IS NOT NULL);
ALTER TABLE ONLY released.llm_attempts
    ADD CONSTRAINT llm_attempts_request_id_fkey FOREIGN KEY (request_id) REFERENCES released.llm_requests(id);
