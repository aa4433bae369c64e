CREATE SCHEMA "specmill";
--> statement-breakpoint
CREATE TABLE "specmill"."build_checks" (
	"build_id" text NOT NULL,
	"purpose" text NOT NULL,
	"commit" text NOT NULL,
	"verdicts" json NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "build_checks_build_id_purpose_commit_pk" PRIMARY KEY("build_id","purpose","commit")
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_executions" (
	"id" text PRIMARY KEY NOT NULL,
	"kind" text DEFAULT 'build' NOT NULL,
	"idempotency_key" text,
	"spec_id" text NOT NULL,
	"spec_path" text NOT NULL,
	"title" text NOT NULL,
	"repo" text NOT NULL,
	"branch" text NOT NULL,
	"base_commit" text NOT NULL,
	"head_commit" text NOT NULL,
	"pushed_commit" text,
	"pending_squash" text,
	"unsynced" boolean DEFAULT false NOT NULL,
	"status" text DEFAULT 'queued' NOT NULL,
	"options" json NOT NULL,
	"config" json NOT NULL,
	"ledger" json,
	"queue_prefix" text NOT NULL,
	"epoch" integer DEFAULT 1 NOT NULL,
	"added_epoch" integer DEFAULT 0 NOT NULL,
	"swept_epoch" integer DEFAULT 0 NOT NULL,
	"reconcile_at" timestamp with time zone DEFAULT now() NOT NULL,
	"suspicion" text,
	"event_seq" integer DEFAULT 0 NOT NULL,
	"input_tokens" bigint DEFAULT 0 NOT NULL,
	"output_tokens" bigint DEFAULT 0 NOT NULL,
	"cache_read_tokens" bigint DEFAULT 0 NOT NULL,
	"cache_write_tokens" bigint DEFAULT 0 NOT NULL,
	"cost_usd" double precision DEFAULT 0,
	"pull_request_url" text,
	"error" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp with time zone,
	CONSTRAINT "build_executions_idempotencyKey_unique" UNIQUE("idempotency_key")
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_checkpoints" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "specmill"."build_checkpoints_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"build_id" text NOT NULL,
	"commit" text NOT NULL,
	"task_id" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_events" (
	"build_id" text NOT NULL,
	"seq" integer NOT NULL,
	"task_id" text,
	"type" text NOT NULL,
	"data" json NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "build_events_build_id_seq_pk" PRIMARY KEY("build_id","seq")
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_specs" (
	"build_id" text PRIMARY KEY NOT NULL,
	"spec" json NOT NULL,
	"plan" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_warnings" (
	"id" integer GENERATED ALWAYS AS IDENTITY (sequence name "specmill"."build_warnings_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"build_id" text NOT NULL,
	"key" text NOT NULL,
	"message" text NOT NULL,
	CONSTRAINT "build_warnings_build_id_key_pk" PRIMARY KEY("build_id","key")
);
--> statement-breakpoint
CREATE TABLE "specmill"."task_claims" (
	"attempt_id" integer PRIMARY KEY NOT NULL,
	"agent" text,
	"lease_seconds" integer NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	"ticked" json NOT NULL,
	"losses" integer NOT NULL,
	"commit" text
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_deliveries" (
	"build_id" text NOT NULL,
	"service" text NOT NULL,
	"target" json,
	"pull_number" integer,
	"sent_seq" integer DEFAULT 0 NOT NULL,
	"sent" json DEFAULT '{}'::json NOT NULL,
	"token" text,
	"leased_until" timestamp with time zone DEFAULT now() NOT NULL,
	"due_at" timestamp with time zone DEFAULT now() NOT NULL,
	"faults" integer DEFAULT 0 NOT NULL,
	"faulty_since" timestamp with time zone,
	"awaited_epoch" integer DEFAULT 0 NOT NULL,
	CONSTRAINT "build_deliveries_build_id_service_pk" PRIMARY KEY("build_id","service")
);
--> statement-breakpoint
CREATE TABLE "specmill"."review_feedback" (
	"build_id" text NOT NULL,
	"key" text NOT NULL,
	"task_key" integer NOT NULL,
	"thread_id" text,
	"answered" boolean DEFAULT false NOT NULL,
	CONSTRAINT "review_feedback_build_id_key_pk" PRIMARY KEY("build_id","key")
);
--> statement-breakpoint
CREATE TABLE "specmill"."agent_heartbeats" (
	"worker_id" text PRIMARY KEY NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	"active_jobs" integer NOT NULL,
	"memory_mb" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."stage_leases" (
	"build_id" text NOT NULL,
	"work" text NOT NULL,
	"stage" text NOT NULL,
	"task_key" integer,
	"token" text,
	"worker_id" text,
	"expires_at" timestamp with time zone NOT NULL,
	"checking" boolean DEFAULT false NOT NULL,
	"losses" integer DEFAULT 0 NOT NULL,
	"faults" integer DEFAULT 0 NOT NULL,
	"faulty_since" timestamp with time zone,
	"wait_reason" text,
	"wait_until" timestamp with time zone,
	CONSTRAINT "stage_leases_build_id_work_pk" PRIMARY KEY("build_id","work"),
	CONSTRAINT "stage_leases_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_agent_instances" (
	"id" text PRIMARY KEY NOT NULL,
	"host" text NOT NULL,
	"pid" integer NOT NULL,
	"queue_prefix" text NOT NULL,
	"stages" json NOT NULL,
	"concurrency" integer NOT NULL,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"stopped_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "specmill"."build_judge_steps" (
	"build_id" text NOT NULL,
	"step" text NOT NULL,
	"rescues" json NOT NULL,
	CONSTRAINT "build_judge_steps_build_id_step_pk" PRIMARY KEY("build_id","step")
);
--> statement-breakpoint
CREATE TABLE "specmill"."model_calls" (
	"id" text PRIMARY KEY NOT NULL,
	"conversation_id" integer NOT NULL,
	"turn" integer NOT NULL,
	"sent" json NOT NULL,
	"reply" json,
	"error" text,
	"met_outage" boolean NOT NULL,
	"input_tokens" bigint DEFAULT 0 NOT NULL,
	"output_tokens" bigint DEFAULT 0 NOT NULL,
	"cache_read_tokens" bigint DEFAULT 0 NOT NULL,
	"cache_write_tokens" bigint DEFAULT 0 NOT NULL,
	"cost_usd" double precision DEFAULT 0,
	"duration_ms" integer NOT NULL,
	"ended_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."model_conversations" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "specmill"."model_conversations_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"build_id" text NOT NULL,
	"name" text NOT NULL,
	"attempt_id" integer,
	"model" text NOT NULL,
	"prefix_hash" text NOT NULL,
	"opening" json NOT NULL,
	"outage_since" timestamp with time zone,
	"outage_strikes" integer DEFAULT 0 NOT NULL,
	"outage_epoch" integer,
	CONSTRAINT "model_conversations_buildId_name_unique" UNIQUE("build_id","name")
);
--> statement-breakpoint
CREATE TABLE "specmill"."model_prefixes" (
	"build_id" text NOT NULL,
	"hash" text NOT NULL,
	"system" json NOT NULL,
	"warming_until" timestamp with time zone,
	"warm_until" timestamp with time zone,
	CONSTRAINT "model_prefixes_build_id_hash_pk" PRIMARY KEY("build_id","hash")
);
--> statement-breakpoint
CREATE TABLE "specmill"."model_reservations" (
	"call_id" text PRIMARY KEY NOT NULL,
	"build_id" text NOT NULL,
	"usd" double precision NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."model_throttles" (
	"queue_prefix" text PRIMARY KEY NOT NULL,
	"paused_until" timestamp with time zone,
	"pause_reason" text,
	"next_request_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "specmill"."a2a_tasks" (
	"build_id" text PRIMARY KEY NOT NULL,
	"context_id" text NOT NULL,
	"metadata" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."modification_files" (
	"build_id" text NOT NULL,
	"role" text NOT NULL,
	"path" text NOT NULL,
	"content" "bytea" NOT NULL,
	CONSTRAINT "modification_files_build_id_role_path_pk" PRIMARY KEY("build_id","role","path")
);
--> statement-breakpoint
CREATE TABLE "specmill"."modifications" (
	"build_id" text PRIMARY KEY NOT NULL,
	"terms" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."task_attempts" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "specmill"."task_attempts_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"build_id" text NOT NULL,
	"task_key" integer NOT NULL,
	"number" integer NOT NULL,
	"state" text NOT NULL,
	"round" integer DEFAULT 0 NOT NULL,
	"base_commit" text NOT NULL,
	"is_last" boolean DEFAULT false NOT NULL,
	"change" json,
	"amended_change" json,
	"amendments" integer DEFAULT 0 NOT NULL,
	"model" text,
	"summary" text DEFAULT '' NOT NULL,
	"diff" text,
	"conflicts_with" integer,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"generated_at" timestamp with time zone,
	"ended_at" timestamp with time zone,
	CONSTRAINT "task_attempts_taskKey_number_unique" UNIQUE("task_key","number")
);
--> statement-breakpoint
CREATE TABLE "specmill"."task_dependencies" (
	"task_key" integer NOT NULL,
	"needs_key" integer NOT NULL,
	CONSTRAINT "task_dependencies_task_key_needs_key_pk" PRIMARY KEY("task_key","needs_key")
);
--> statement-breakpoint
CREATE TABLE "specmill"."task_failures" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "specmill"."task_failures_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"task_key" integer NOT NULL,
	"attempt" integer NOT NULL,
	"failure" json NOT NULL,
	"forgiven" boolean DEFAULT false NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "specmill"."task_executions" (
	"key" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "specmill"."task_executions_key_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"build_id" text NOT NULL,
	"task_id" text NOT NULL,
	"position" integer NOT NULL,
	"origin" text DEFAULT 'plan' NOT NULL,
	"definition" json NOT NULL,
	"retired" boolean DEFAULT false NOT NULL,
	"phase" text,
	"paths" text[] NOT NULL,
	"status" text DEFAULT 'pending' NOT NULL,
	"unmet" integer NOT NULL,
	"rank" integer NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"hint" text,
	"verified" boolean DEFAULT false NOT NULL,
	"commit" text,
	"note" text,
	"error" text,
	"escalation" json,
	"input_tokens" bigint DEFAULT 0 NOT NULL,
	"output_tokens" bigint DEFAULT 0 NOT NULL,
	"cache_read_tokens" bigint DEFAULT 0 NOT NULL,
	"cache_write_tokens" bigint DEFAULT 0 NOT NULL,
	"cost_usd" double precision DEFAULT 0,
	"started_at" timestamp with time zone,
	"ended_at" timestamp with time zone,
	CONSTRAINT "task_executions_buildId_taskId_unique" UNIQUE("build_id","task_id")
);
--> statement-breakpoint
CREATE TABLE "specmill"."check_verdicts" (
	"build_id" text NOT NULL,
	"key" text NOT NULL,
	"verdict" json NOT NULL,
	CONSTRAINT "check_verdicts_build_id_key_pk" PRIMARY KEY("build_id","key")
);
--> statement-breakpoint
CREATE TABLE "specmill"."train_candidates" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "specmill"."train_candidates_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"build_id" text NOT NULL,
	"attempt_id" integer NOT NULL,
	"round" integer NOT NULL,
	"commit" text NOT NULL,
	"parent" text NOT NULL,
	"tree" text NOT NULL,
	"paths" json NOT NULL,
	"amended" boolean DEFAULT false NOT NULL,
	"project_checks" boolean NOT NULL,
	"state" text DEFAULT 'riding' NOT NULL,
	"verdicts" json,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"check_started_at" timestamp with time zone,
	"checked_at" timestamp with time zone,
	CONSTRAINT "train_candidates_attemptId_round_unique" UNIQUE("attempt_id","round")
);
--> statement-breakpoint
CREATE TABLE "specmill"."git_packs" (
	"build_id" text NOT NULL,
	"commit" text NOT NULL,
	"parent" text NOT NULL,
	"pack" "bytea" NOT NULL,
	CONSTRAINT "git_packs_build_id_commit_pk" PRIMARY KEY("build_id","commit")
);
--> statement-breakpoint
ALTER TABLE "specmill"."build_checks" ADD CONSTRAINT "build_checks_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."build_checkpoints" ADD CONSTRAINT "build_checkpoints_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."build_events" ADD CONSTRAINT "build_events_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."build_specs" ADD CONSTRAINT "build_specs_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."build_warnings" ADD CONSTRAINT "build_warnings_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."task_claims" ADD CONSTRAINT "task_claims_attempt_id_task_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "specmill"."task_attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."build_deliveries" ADD CONSTRAINT "build_deliveries_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."review_feedback" ADD CONSTRAINT "review_feedback_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."review_feedback" ADD CONSTRAINT "review_feedback_task_key_task_executions_key_fk" FOREIGN KEY ("task_key") REFERENCES "specmill"."task_executions"("key") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."agent_heartbeats" ADD CONSTRAINT "agent_heartbeats_worker_id_build_agent_instances_id_fk" FOREIGN KEY ("worker_id") REFERENCES "specmill"."build_agent_instances"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."stage_leases" ADD CONSTRAINT "stage_leases_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."build_judge_steps" ADD CONSTRAINT "build_judge_steps_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."model_calls" ADD CONSTRAINT "model_calls_conversation_id_model_conversations_id_fk" FOREIGN KEY ("conversation_id") REFERENCES "specmill"."model_conversations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."model_conversations" ADD CONSTRAINT "model_conversations_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."model_conversations" ADD CONSTRAINT "model_conversations_attempt_id_task_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "specmill"."task_attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."model_prefixes" ADD CONSTRAINT "model_prefixes_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."model_reservations" ADD CONSTRAINT "model_reservations_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."a2a_tasks" ADD CONSTRAINT "a2a_tasks_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."modification_files" ADD CONSTRAINT "modification_files_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."modifications" ADD CONSTRAINT "modifications_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."task_attempts" ADD CONSTRAINT "task_attempts_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."task_attempts" ADD CONSTRAINT "task_attempts_task_key_task_executions_key_fk" FOREIGN KEY ("task_key") REFERENCES "specmill"."task_executions"("key") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."task_dependencies" ADD CONSTRAINT "task_dependencies_task_key_task_executions_key_fk" FOREIGN KEY ("task_key") REFERENCES "specmill"."task_executions"("key") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."task_dependencies" ADD CONSTRAINT "task_dependencies_needs_key_task_executions_key_fk" FOREIGN KEY ("needs_key") REFERENCES "specmill"."task_executions"("key") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."task_failures" ADD CONSTRAINT "task_failures_task_key_task_executions_key_fk" FOREIGN KEY ("task_key") REFERENCES "specmill"."task_executions"("key") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."task_executions" ADD CONSTRAINT "task_executions_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."check_verdicts" ADD CONSTRAINT "check_verdicts_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."train_candidates" ADD CONSTRAINT "train_candidates_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."train_candidates" ADD CONSTRAINT "train_candidates_attempt_id_task_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "specmill"."task_attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "specmill"."git_packs" ADD CONSTRAINT "git_packs_build_id_build_executions_id_fk" FOREIGN KEY ("build_id") REFERENCES "specmill"."build_executions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "build_executions_status_queue_prefix_index" ON "specmill"."build_executions" USING btree ("status","queue_prefix");--> statement-breakpoint
CREATE INDEX "build_executions_created_at_index" ON "specmill"."build_executions" USING btree ("created_at");--> statement-breakpoint
CREATE UNIQUE INDEX "build_executions_one_per_branch" ON "specmill"."build_executions" USING btree ("repo","branch") WHERE "specmill"."build_executions"."status" in ('queued', 'running');--> statement-breakpoint
CREATE INDEX "build_checkpoints_build_id_id_index" ON "specmill"."build_checkpoints" USING btree ("build_id","id");--> statement-breakpoint
CREATE INDEX "model_calls_conversation_id_index" ON "specmill"."model_calls" USING btree ("conversation_id");--> statement-breakpoint
CREATE UNIQUE INDEX "model_calls_turn" ON "specmill"."model_calls" USING btree ("conversation_id","turn") WHERE "specmill"."model_calls"."reply" is not null;--> statement-breakpoint
CREATE INDEX "model_conversations_attempt_id_index" ON "specmill"."model_conversations" USING btree ("attempt_id");--> statement-breakpoint
CREATE INDEX "model_reservations_build_id_index" ON "specmill"."model_reservations" USING btree ("build_id");--> statement-breakpoint
CREATE INDEX "a2a_tasks_context_id_index" ON "specmill"."a2a_tasks" USING hash ("context_id");--> statement-breakpoint
CREATE INDEX "task_attempts_build_id_state_index" ON "specmill"."task_attempts" USING btree ("build_id","state");--> statement-breakpoint
CREATE INDEX "task_dependencies_needs_key_index" ON "specmill"."task_dependencies" USING btree ("needs_key");--> statement-breakpoint
CREATE INDEX "task_failures_task_key_index" ON "specmill"."task_failures" USING btree ("task_key");--> statement-breakpoint
CREATE INDEX "task_executions_build_id_status_index" ON "specmill"."task_executions" USING btree ("build_id","status");--> statement-breakpoint
CREATE INDEX "task_executions_ready" ON "specmill"."task_executions" USING btree ("build_id","rank" DESC NULLS FIRST,"position") WHERE "specmill"."task_executions"."status" = 'pending' and "specmill"."task_executions"."unmet" = 0;--> statement-breakpoint
CREATE INDEX "train_candidates_build_id_state_index" ON "specmill"."train_candidates" USING btree ("build_id","state");