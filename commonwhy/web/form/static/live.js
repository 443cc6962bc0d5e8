// Screens from the server. routes.py has the steps and the replies.
const TIMEOUT_MS = 20000;
const UNANSWERED = { error: "The server did not answer. Check your connection.", unanswered: true };
const UNREADABLE = "The server could not read what the form sent. Reload the page.";

// Addresses are relative to this file's, so the form works under any prefix.
export const addressOf = (path) => new URL(`../${path}`, import.meta.url).href;

export function liveSource({ study, name, output }) {
  const route = addressOf(name === undefined ? "judge/step" : "evaluate/step");
  const seat = { study: Number(study), name, output: output && Number(output) };

  async function ask(step) {
    try {
      const response = await fetch(route, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ ...seat, ...step }),
        signal: AbortSignal.timeout?.(TIMEOUT_MS), // Safari 15 lacks it.
      });
      const reply = await response.json();
      if (reply.screen?.seat && name === undefined) seat.annotator = reply.screen.seat.annotator;
      if (response.ok) return reply;
      return { error: typeof reply.detail === "string" ? reply.detail : UNREADABLE };
    } catch {
      return UNANSWERED;
    }
  }

  return { ask, draftsKey: (annotator) => `commonwhy-drafts-${study}-${annotator}` };
}
