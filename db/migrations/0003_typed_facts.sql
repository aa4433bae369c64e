ALTER TABLE "specmill"."build_warnings" ADD COLUMN "task_id" text;--> statement-breakpoint
ALTER TABLE "specmill"."model_calls" ADD COLUMN "cut_for_budget" boolean DEFAULT false NOT NULL;