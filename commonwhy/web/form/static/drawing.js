// Put a screen's texts into sheet.html. `part` finds an element by its data-part.
import { make } from "./questions.js";

export function say(node, text) {
  node.textContent = text ?? "";
  node.hidden = !text;
}

function remarkOn({ item, practice }) {
  if (!item || item.state === "open" || practice) return null;
  if (item.state === "skipped") return "You skipped this item. You can answer it now.";
  return item.after_reveal
    ? "You have since seen this statement's concepts. A change will be noted as such."
    : "You have answered this item. You can change your answer.";
}

function progressText(screen, total) {
  if (screen.practice) return `Practice item ${screen.practice.number} of ${total}`;
  return total ? `${screen.answered} of ${total}${screen.left_is_a_floor ? "+" : ""} done` : "";
}

// The study's texts were rendered on the server from the researcher's Markdown, with HTML off.
export function drawStudy(part, study) {
  say(part("study"), study.name);
  part("guidelines").innerHTML = study.guidelines;
  part("consent").innerHTML = study.consent ?? "";
  part("sign-out").hidden = !study.name;
  part("desk").hidden = false;
}

export function drawProgress(part, screen) {
  const total = screen.answered + screen.left;
  say(part("annotator"), screen.annotator && `Judging as ${screen.annotator}`);
  part("progress").textContent = progressText(screen, total);
  part("bar").style.width = `${total ? (100 * screen.answered) / total : 0}%`;
}

export function drawScreen(part, screen, note) {
  const feedback = screen.practice?.feedback;
  drawProgress(part, screen);
  say(part("remark"), (screen.refusal ? [screen.refusal, note] : [note, remarkOn(screen)]).filter(Boolean).join(" "));
  say(part("introduction"), screen.practice?.introduction);
  say(part("error"), null);
  part("consent-box").hidden = !screen.asks_consent;
  part("end").hidden = !screen.ending && !screen.completion_code;
  say(part("end-message"), screen.ending);
  part("waiting").hidden = !screen.waiting;
  part("code").textContent = screen.completion_code ?? "";
  part("code-box").hidden = !screen.completion_code;
  part("item").hidden = !screen.item;
  part("feedback").hidden = !feedback;
  part("sheet").classList.toggle("marked", Boolean(feedback));
  if (screen.item) drawItem(part, screen.item);
  if (feedback) drawFeedback(part, feedback);
}

function drawItem(part, item) {
  const isPair = item.other_explanation !== null;
  part("statement").textContent = item.statement;
  part("explanation-heading").textContent = isPair ? "First explanation" : "Explanation";
  part("explanation").textContent = item.explanation;
  part("other-explanation").textContent = item.other_explanation;
  part("other-box").hidden = !isPair;
  part("references").replaceChildren(...item.references.map((text) => make("li", "", text)));
  part("references-box").hidden = !item.references.length;
}

function drawFeedback(part, { missed, text, outcome }) {
  part("feedback").className = missed.length ? "notice warning" : "notice done";
  say(part("verdict"), missed.length ? "Not quite. The expected answer is marked above." : "That is right.");
  say(part("lesson"), text);
  say(part("outcome"), outcome);
}
