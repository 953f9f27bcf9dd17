// Every view but the first. The page opens sooner if it does not wait for these.

import { conversationsView } from "./conversations.js";
import { healthView } from "./health.js";
import { inboxView } from "./inbox.js";
import { learnedView } from "./learned.js";
import { previewView } from "./preview.js";

export const views = {
  inbox: inboxView(),
  agent: previewView(),
  health: healthView(),
  conversations: conversationsView(),
  learned: learnedView(),
};
