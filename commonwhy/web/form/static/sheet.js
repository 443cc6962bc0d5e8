// The form around the questions: its steps, actions and keys. Its source, from live.js or
// preview.js, has `ask`, which takes a step and gives {screen} or {error}.
import { Drafts } from "./drafts.js";
import { drawProgress, drawScreen, drawStudy, say } from "./drawing.js";
import { addressOf } from "./live.js";
import { Questions } from "./questions.js";

const WAITING_POLL_MS = 20000;
const STILL_TYPED = "What you had typed is still here, and is not saved.";
const TYPED_SINCE = "Your answer was saved, but not what you typed after that. Save again to keep it.";
const LEFT_UNFINISHED = "The item that you left is not fully answered, so it was not saved.";

const isTyped = (answer) => typeof answer.value === "string";

export class Sheet {
  #root;
  #source;
  #study;
  #drafts;
  #screen = null;
  #questions = null;
  #busy = false;
  // What was sent for this item and may be stored, though the screen's revision doesn't know of it.
  #unconfirmed = [];

  // A key does what its button does, so it works only while that is shown.
  #actions = [
    ["enter", "save", () => (this.#isSkipping ? this.#skip() : this.saveAnswers())],
    ["enter", "continue", () => this.#go({})],
    ["a", "agree", () => this.#go({ consent: true })],
    ["d", "decline", () => this.#end({ consent: false }, "declined")],
    ["escape", "cancel-skip", () => this.#leaveField()],
    ["b", "back", () => this.#leave({ back: true, before: this.#screen.item?.key ?? null })],
    ["f", "forward", () => this.#leave({})],
    ["s", "skip", () => this.#reveal("skip-box", "skip-reason")],
    ["m", "add-comment", () => this.#reveal("comment-box", "comment")],
    [null, "move", () => this.#offerMove()],
    [null, "sign-out", () => this.#signOut()],
  ];

  part = (name) => this.#root.querySelector(`[data-part="${name}"]`);

  constructor(root, source, signal) {
    this.#root = root;
    this.#source = source;
    for (const [, name, action] of this.#actions) this.part(name).onclick = this.once(action);
    for (const name of ["comment", "skip-reason"]) this.part(name).oninput = () => this.#keepDraft();
    const poll = setInterval(() => this.#screen?.waiting && !document.hidden && this.#go({}), WAITING_POLL_MS);
    signal.addEventListener("abort", () => clearInterval(poll));
  }

  async open(itemKey) {
    const { study, screen, error } = await this.#ask({ item: itemKey, with_study: true });
    say(this.part("start-error"), error);
    if (!screen) return;
    this.#study = study;
    drawStudy(this.part, study);
    this.#show(screen);
    this.#announce("form-opened", { study: study.name, annotator: screen.annotator });
    if (!itemKey) await this.#returnToDraft();
  }

  // A new item is read from its top, and feedback lies at the end of one.
  attend() {
    const sheet = this.part("sheet");
    if (this.#feedback || !this.#questions) sheet.focus({ preventScroll: true });
    else this.#questions.focus();
    if (this.#feedback) this.part("continue").scrollIntoView({ block: "nearest" });
    else sheet.scrollIntoView({ block: sheet.getBoundingClientRect().top < 0 ? "start" : "nearest" });
  }

  // A few picks are quickly made again. A typed text or a change to a saved answer is not.
  hasWorkToLose() {
    if (!this.#questions || this.#feedback) return false;
    const { answers, comment } = this.#entry;
    return this.#isChanged && (this.#screen.item.state === "done" || answers.some(isTyped) || comment !== "");
  }

  // The second click of a double click would land on the next item.
  once(action) {
    return (event) => void (event.detail <= 1 && !this.#busy && action());
  }

  onKey(event) {
    // While an input method composes a word, Enter and Esc are its own. Safari tells by the code.
    const composing = event.isComposing || event.keyCode === 229;
    if (!this.#screen || event.ctrlKey || event.metaKey || event.altKey || composing) return;
    const action = this.#actionOf(event.key.toLowerCase(), event.composedPath()[0], event.shiftKey);
    if (!action) return;
    event.preventDefault();
    if (!this.#busy && !event.repeat) action();
  }

  onAnswer() {
    this.part("skip-box").hidden = true;
    say(this.part("error"), null);
    this.#keepDraft();
    if (!this.#questions.savesAtOnce) this.#drawActions();
  }

  async saveAnswers(note) {
    this.part("skip-box").hidden = true;
    if (this.#questions.isWhole) return this.#submit(this.#entry, note);
    say(this.part("error"), "Answer every question first.");
    this.#drawActions();
    this.#questions.moveToBlank();
    return false;
  }

  get #feedback() {
    return this.#screen?.practice?.feedback;
  }

  get #isSkipping() {
    return !this.part("skip-box").hidden;
  }

  get #entry() {
    return { answers: this.#questions.answers, comment: this.part("comment").value.trim() };
  }

  get #isChanged() {
    return !this.#isSame(this.#entry, this.#screen.item);
  }

  #isSame(...entries) {
    const [one, other] = entries.map(({ answers, comment }) => JSON.stringify([this.#questions.inOrder(answers), comment]));
    return one === other;
  }

  #keepDraft() {
    const { key, revision } = this.#screen.item;
    const skipReason = this.#isSkipping ? this.part("skip-reason").value : "";
    this.#drafts.set(key, (this.#isChanged || skipReason) && { ...this.#entry, revision, skipReason });
  }

  // After a reload, back to the saved item that was being changed, if there was one.
  async #returnToDraft() {
    const [key, current] = [this.#drafts.lastItemKey(), this.#screen];
    if (!key || key === current.item?.key || current.closed) return;
    const { screen } = await this.#ask({ item: key });
    if (!screen?.item?.revision) return;
    this.#show(screen);
    if (!this.#drafts.get(key)) this.#show(current);
  }

  async #ask(step) {
    this.#busy = true;
    this.part("sheet").ariaBusy = true;
    const reply = await this.#source.ask(step);
    this.part("sheet").ariaBusy = false;
    this.#busy = false;
    return reply;
  }

  #show(screen, note) {
    const { part } = this;
    const { item } = screen;
    // Someone new has a name only once they have consented.
    if (screen.annotator !== this.#screen?.annotator) this.#drafts = new Drafts(this.#source.draftsKey?.(screen.annotator));
    this.#screen = screen;
    this.#unconfirmed = [];
    this.#questions = null;
    part("skip-box").hidden = true;
    if (item) {
      const draft = this.#feedback ? null : this.#drafts.get(item.key);
      // Over an answer that was saved since, only what was typed is laid.
      const isOutdated = draft && draft.revision !== item.revision;
      const { answers, comment, skipReason = "" } = isOutdated
        ? { answers: [...draft.answers.filter(isTyped), ...item.answers], comment: draft.comment || item.comment }
        : (draft ?? item);
      this.#questions = new Questions(this, this.#study.layout, item, answers);
      part("comment").value = comment;
      part("comment-box").hidden = !comment;
      part("skip-reason").value = skipReason;
      part("skip-box").hidden = !skipReason;
      this.#keepDraft();
      if (isOutdated && this.#isChanged) note = STILL_TYPED;
      if (this.#feedback) this.#questions.drawMarks(this.#feedback);
    } else part("choices").replaceChildren();
    drawScreen(part, screen, note);
    this.#drawActions();
  }

  #drawActions() {
    const { part } = this;
    const { item, practice, asks_consent, can_go_back } = this.#screen;
    const isReal = item && !practice;
    const awaitsPick = this.#questions?.savesAtOnce && !this.#questions.isWhole && !this.#isSkipping;
    part("save").hidden = !item || Boolean(this.#feedback) || awaitsPick;
    part("save-label").textContent = this.#isSkipping ? "Skip this item" : "Save";
    part("continue").hidden = !this.#feedback;
    part("agree").hidden = part("decline").hidden = !asks_consent;
    part("cancel-skip").hidden = !this.#isSkipping;
    part("back").hidden = !can_go_back;
    part("forward").hidden = !isReal || item.state === "open";
    part("skip").hidden = !isReal || item.state === "done" || this.#isSkipping;
    part("add-comment").hidden = !isReal;
    part("move").hidden = !this.#study.can_move || asks_consent;
  }

  #fail(message) {
    say(this.part("error"), message);
    this.#drawActions();
    this.part("error").scrollIntoView({ block: "nearest" });
  }

  async #go(step, note) {
    const { screen, error } = await this.#ask(step);
    if (!screen) return this.#fail(error);
    const stillWaiting = screen.waiting && this.#screen.waiting;
    this.#show(screen, note);
    if (!stillWaiting) this.attend();
  }

  #skip() {
    return this.#submit({ ...this.#entry, answers: [], skip_reason: this.part("skip-reason").value });
  }

  // The screen changes only once the server has answered, which it does after the commit.
  // Returns whether the form has gone on.
  async #submit(sent, note) {
    const [{ item }, asSent] = [this.#screen, this.#entry];
    const send = (revision) => this.#ask({ submission: { ...sent, key: item.key, revision } });
    const standingIn = ({ screen }) => screen?.refusal && screen.item?.key === item.key && screen.item;
    let revision = item.revision;
    let reply = await send(revision);
    const standing = standingIn(reply);
    // What stands is this tab's own, whose reply was lost. So this is a change to it.
    if (standing && this.#unconfirmed.some((earlier) => this.#isSame(earlier, standing))) {
      revision = standing.revision;
      reply = await send(revision);
    }
    const { screen, error, unanswered } = reply;
    if (!screen) {
      if (unanswered) this.#unconfirmed.push(sent);
      this.#fail(`${error} ${unanswered ? "This may not be saved, so save it again." : "Not saved."} Your answers are still here.`);
      return false;
    }
    if (!screen.refusal && !this.#screen.practice && !this.#isSame(this.#entry, asSent)) {
      this.#stayOn({ ...item, ...sent, revision: revision + 1, state: "skip_reason" in sent ? "skipped" : "done" }, screen);
      return false;
    }
    if (!standingIn(reply)) this.#drafts.set(item.key, null);
    this.#show(screen, screen.refusal ? null : note);
    this.attend();
    return !screen.refusal;
  }

  // They typed on while the item was being saved. Nothing is redrawn, so the caret stays too.
  #stayOn(item, { answered, left, left_is_a_floor }) {
    this.#screen = { ...this.#screen, item, answered, left, left_is_a_floor };
    this.#unconfirmed = [item];
    this.part("skip-box").hidden = true;
    this.#keepDraft();
    drawProgress(this.part, this.#screen);
    this.#fail(TYPED_SINCE);
  }

  // Going back or forward loses nothing: a changed answer is saved, and a begun one is a draft.
  async #leave(step) {
    const mayBeStored = this.#unconfirmed.length > 0;
    if (!this.#questions || !(mayBeStored || this.#isChanged)) return this.#go(step);
    if (this.#screen.item.state === "open" && !mayBeStored) return this.#go(step);
    if (!this.#questions.isWhole) return this.#go(step, LEFT_UNFINISHED);
    const note = "Your change was saved.";
    if ((await this.saveAnswers(note)) && step.back) await this.#go(step, note);
  }

  async #offerMove() {
    const { move, error } = await this.#ask({ move: true });
    say(this.part("error"), error);
    this.part("move-box").hidden = !move;
    this.part("move-minutes").textContent = move?.minutes;
    this.part("move-link").textContent = move && addressOf(move.path);
    this.part("sheet").focus({ preventScroll: true });
  }

  async #signOut() {
    if (this.hasWorkToLose() && !confirm("Your changes to this item are not saved. Sign out anyway?")) return;
    await this.#end({ sign_out: true }, "signed-out");
  }

  // The last step. The next person at this browser finds nothing of this one's.
  async #end(step, farewell) {
    const { error } = await this.#ask(step);
    if (error) return this.#fail(error);
    this.#drafts.clear();
    this.#screen = this.#questions = null;
    this.part("desk").hidden = true;
    this.part(farewell).hidden = false;
    this.part(farewell).focus();
    this.#announce("form-left", { study: this.#study.name });
  }

  #announce(type, detail) {
    this.#root.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }

  #reveal(box, field) {
    this.part(box).hidden = false;
    this.part(field).focus();
    this.#drawActions();
  }

  #leaveField() {
    this.part("skip-box").hidden = true;
    this.part("sheet").focus({ preventScroll: true });
    this.#keepDraft();
    this.#drawActions();
  }

  #actionOf(key, target, shiftKey) {
    if (target.matches("input, textarea")) {
      if (!this.#root.contains(target)) return null;
      if (key === "escape") return () => this.#leaveField();
      if (target.matches(".answer")) return this.#questions.actionInField(key, shiftKey);
      return key === "enter" && target === this.part("skip-reason") ? () => this.#skip() : null;
    }
    if (key === "enter" && target.closest("button, a")) return null;
    const shown = this.#actions.find(([itsKey, name]) => itsKey === key && !this.part(name).hidden);
    if (shown) return shown[2];
    const scrollsGuidelines = key.startsWith("arrow") && target.closest("aside");
    return this.#feedback || scrollsGuidelines ? null : this.#questions?.actionOf(key);
  }
}
