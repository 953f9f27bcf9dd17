// Every long-term call. Paths, bodies and replies are all typed by the generated schema.d.ts.

import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

const api = createClient<paths>({
  baseUrl: process.env.MEMSTRATA_URL ?? "http://127.0.0.1:8420",
  headers: {
    Authorization: `Bearer ${process.env.MEMSTRATA_KEY}`,
    "X-Memstrata-Project": "typescript-example",
  },
});

/** A call's data, or its error thrown with the server's message. */
async function must<T>(call: Promise<{ data?: T; error?: components["schemas"]["Failure"] }>) {
  const { data, error } = await call;
  if (data === undefined) throw new Error(error?.error.message);
  return data;
}

const memory = await must(
  api.POST("/v1/long-term", {
    body: {
      content: "Ana likes Python for backend services and TypeScript in the browser.",
      importance: 0.85,
      source: "consolidation",
      tags: ["user:ana", "preferences", "languages"],
    },
  }),
);
const params = { path: { id: memory.id } };

const results = await must(
  api.POST("/v1/long-term/search", {
    body: { query: "Which languages does Ana like?", limit: 5, min_strength: 0.3 },
  }),
);
for (const found of results) console.log(found.content, found.strength, found.last_accessed);

// Consolidation distils what recurs among episodes, so give it some.
for (const service of ["cart", "search", "billing", "login"]) {
  const details = { outcome: "failure", lessons: ["Run the migrations before the deploy"] };
  const content = `Deploy ${service} before its migrations`;
  await must(api.POST("/v1/memories", { body: { kind: "episode", content, details } }));
}
const run = await must(
  api.POST("/v1/long-term/consolidate", { body: { since: "2025-01-01T00:00:00Z", dry_run: false } }),
);
console.log(`${run.created} new long-term memories, ${run.strengthened} strengthened`);

// Each retrieval strengthens it: the search was the first, and this is the second.
const read = await must(api.GET("/v1/long-term/{id}", { params }));
console.log(`Strength: ${read.strength}\nAccess count: ${read.access_count}`);

const boosted = await must(
  api.POST("/v1/long-term/{id}/boost", { params, body: { amount: 0.2, reason: "Still true" } }),
);
console.log(`Boosted: ${boosted.strength}`);

await must(api.POST("/v1/memories/{id}/archive", { params, body: { revision: boosted.revision } }));
const restored = await must(api.POST("/v1/long-term/{id}/restore", { params }));
console.log(`Restored: ${restored.state}`);
