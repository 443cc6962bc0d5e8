// An item's questions, and the answers given so far. layout.py says which there are.
// A row is a concept with all of its groups, or else a single group: {concept, groups, given}.
// For each group, `given` has the button that was picked, or the text that was typed.
const FIELD_HINT = "Enter goes on, and Esc leaves the field.";
const CORRECTING_HINT = "Until you type, a digit changes the answer above. To begin with one, type a space first.";

const isText = (group) => !group.buttons.length;
const isAnswered = (group, given) => (isText(group) ? group.optional || given.trim() !== "" : Boolean(given));
const firstBlank = (row) => row.groups.findIndex((group, index) => !isAnswered(group, row.given[index]));
const isWhole = (row) => firstBlank(row) < 0;

// Users' text goes in as text nodes.
export function make(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean));
  return node;
}

function valuesIn(answers, concept, group) {
  return group.criteria.map((name) => answers.find((a) => a.concept === concept && a.criterion === name)?.value);
}

function rowsOf(groups, concepts, answers) {
  const rowOf = (concept, itsGroups) => ({
    concept,
    groups: itsGroups,
    given: itsGroups.map((group) => {
      const values = valuesIn(answers, concept, group);
      if (isText(group)) return values[0] ?? "";
      return group.buttons.find((button) => button.values.every((value, index) => value === values[index]));
    }),
  });
  return concepts.length ? concepts.map((c) => rowOf(c, groups)) : groups.map((g) => rowOf("", [g]));
}

function answersOf(rows) {
  return rows.flatMap(({ concept, groups, given }) =>
    groups.flatMap((group, index) => {
      const values = isText(group) ? [given[index].trim()].filter(Boolean) : (given[index]?.values ?? []);
      return values.map((value, place) => ({ criterion: group.criteria[place], concept, value }));
    }),
  );
}

// Then a key can't tell which of a concept's questions it answers, so the cursor does.
function sharesKeys(row) {
  const keys = row.groups.flatMap((group) => group.buttons.map((button) => button.key));
  return new Set(keys).size < keys.length;
}

export class Questions {
  #item;
  #groups;
  #rows;
  #sheet;
  #cursor = { row: 0, group: 0 };
  // The scale whose key has just led into a text field, while nothing is typed there.
  #correctable = null;

  constructor(sheet, layout, item, answers) {
    this.#sheet = sheet;
    this.#item = item;
    this.#groups = layout[item.kind][item.references.length ? "with_references" : "without_references"];
    this.#rows = rowsOf(this.#groups, item.concepts, answers);
    this.#draw();
  }

  get answers() {
    return answersOf(this.#rows);
  }

  get isWhole() {
    return this.#rows.every(isWhole);
  }

  get savesAtOnce() {
    const [first, ...others] = this.#rows;
    return !others.length && !first.concept && !isText(first.groups[0]);
  }

  // These answers in the order of `answers`, so that the two can be compared.
  inOrder(answers) {
    return answersOf(rowsOf(this.#groups, this.#item.concepts, answers));
  }

  moveToBlank() {
    const row = this.#rows.findIndex((one) => !isWhole(one));
    this.#moveTo(row, firstBlank(this.#rows[row]));
  }

  // On a touch screen, a focused field would raise a keyboard over the item.
  focus() {
    const { part } = this.#sheet;
    const field = !matchMedia("(pointer: coarse)").matches && part("choices").querySelector(".group.current textarea");
    (field || part("sheet")).focus({ preventScroll: true });
  }

  // What a key does outside a text field, if anything.
  actionOf(key) {
    const { row, group } = this.#cursor;
    const down = { arrowup: -1, arrowdown: 1 }[key];
    const right = { arrowleft: -1, arrowright: 1 }[key];
    if (down && (this.#rows.length > 1 || isText(this.#groups[0]))) return () => this.#moveTo(row + down);
    if (right && sharesKeys(this.#rows[0])) return () => this.#moveTo(row, group + right);
    return this.#pickByKey(key, this.#cursor);
  }

  // The same in the field of a text question.
  actionInField(key, shiftKey) {
    if (key === "enter" && !shiftKey) {
      const next = this.#cursor.row + 1;
      return next < this.#rows.length ? () => this.#moveTo(next) : () => this.#sheet.saveAnswers();
    }
    return this.#correctable && this.#pickByKey(key, this.#correctable);
  }

  // After a practice item: nothing can be changed, and the expected answers are marked.
  drawMarks({ expected, missed }) {
    this.#forEachGroup((node, row, at) => {
      for (const control of node.querySelectorAll("button, textarea")) control.disabled = true;
      const group = row.groups[at.group];
      const wanted = valuesIn(expected, row.concept, group);
      if (wanted.every((value) => value === undefined)) return;
      node.querySelectorAll("button").forEach((button, index) => {
        if (group.buttons[index].values.every((value, place) => value === (wanted[place] ?? value))) {
          button.classList.add("expected");
          button.append(" (expected)");
        }
      });
      const wrong = valuesIn(missed, row.concept, group).some((value) => value !== undefined);
      const right = node.querySelector(".expected[aria-pressed=true]") ? "right" : "close enough";
      node.append(make("span", wrong ? "tag no" : "tag yes", `Your answer is ${wrong ? "not right" : right}`));
    });
  }

  // The group at `from` has the first claim on a key, and then the others of its row.
  #pickByKey(key, from) {
    const { groups } = this.#rows[from.row];
    for (const step of groups.keys()) {
      const at = { row: from.row, group: (from.group + step) % groups.length };
      const button = groups[at.group].buttons.find((candidate) => candidate.key === key);
      if (!button) continue;
      return () => {
        this.#pick(at, button);
        if (/\d/.test(key)) this.#setCorrectable(at);
      };
    }
    return null;
  }

  #pick(at, button) {
    const row = this.#rows[at.row];
    const wasWhole = isWhole(row);
    this.#give(at, button);
    if (!isWhole(row)) this.#moveTo(at.row, firstBlank(row));
    else if (wasWhole && at.group < row.groups.length - 1) this.#moveTo(at.row, at.group + 1);
    else if (at.row < this.#rows.length - 1) this.#moveTo(at.row + 1);
    else this.#moveTo(at.row, at.group);
    if (this.savesAtOnce) this.#sheet.saveAnswers();
  }

  #give(at, answer) {
    this.#rows[at.row].given[at.group] = answer;
    this.#setCorrectable(null);
    this.#sheet.onAnswer();
  }

  #setCorrectable(at) {
    this.#correctable = at;
    for (const hint of this.#sheet.part("choices").querySelectorAll("textarea + small")) {
      hint.textContent = at && hint.closest(".group.current") ? CORRECTING_HINT : FIELD_HINT;
    }
  }

  #moveTo(row, group = 0) {
    const within = (index, list) => Math.min(Math.max(index, 0), list.length - 1);
    this.#point({ row: within(row, this.#rows), group: within(group, this.#rows[0].groups) });
    this.focus();
    this.#sheet.part("choices").children[this.#cursor.row].scrollIntoView({ block: "nearest" });
  }

  #point(at) {
    this.#cursor = at;
    this.#forEachGroup((node, row, here) => {
      node.parentElement.classList.toggle("current", here.row === at.row);
      node.classList.toggle("current", here.row === at.row && here.group === at.group);
      const { buttons } = row.groups[here.group];
      node.querySelectorAll("button").forEach((button, index) => {
        button.setAttribute("aria-pressed", buttons[index] === row.given[here.group]);
      });
    });
    this.#setCorrectable(null);
  }

  #forEachGroup(visit) {
    for (const [index, row] of this.#rows.entries()) {
      const nodes = this.#sheet.part("choices").children[index].querySelectorAll(".group");
      nodes.forEach((node, group) => visit(node, row, { row: index, group }));
    }
  }

  #draw() {
    const { part } = this.#sheet;
    const rows = this.#rows;
    const drawn = rows.map((row, index) => {
      const groups = row.groups.map((_, group) => this.#drawGroup(row, { row: index, group }));
      if (!row.concept) return make("div", rows.length > 1 ? "framed" : "alone", ...groups);
      return make("div", `framed concept${sharesKeys(row) ? " stepped" : ""}`, make("b", "typed", row.concept), ...groups);
    });
    part("choices").replaceChildren(...drawn);
    part("of-concepts").hidden = !this.#item.concepts.length;
    part("of-steps").hidden = !rows.some(sharesKeys);
    part("of-several").hidden = rows.length < 2 || this.#item.concepts.length > 0;
    this.#point(this.#cursor);
  }

  #drawGroup(row, at) {
    const group = row.groups[at.group];
    const label = [group.name, group.question].filter(Boolean).join(": ");
    const [hint] = valuesIn(this.#item.hints, row.concept, group).filter((value) => value !== undefined);
    const hinted = hint !== undefined && make("span", "tag", hint ? "hint: word match" : "hint: no match");
    const name = make("span", "quiet", [group.name, group.optional && "(optional)"].filter(Boolean).join(" "));
    // Long labels wrap unevenly, so the style sheet may list them one below the other.
    const wordy = group.buttons.map((button) => button.text).join("").length > 24;
    const buttons = group.buttons.map((button) => this.#drawButton(button, at));
    const node = make(
      "div",
      "group",
      row.concept ? make("span", "quiet", label) : make("p", "question", name, group.question),
      group.help && (!row.concept || at.row === 0) && make("p", "quiet help", group.help),
      isText(group) ? this.#drawField(row, at, label) : make("div", wordy ? "buttons wordy" : "buttons", ...buttons, hinted),
    );
    node.setAttribute("role", "group");
    node.setAttribute("aria-label", `${row.concept} ${label}`.trim());
    return node;
  }

  #drawButton(button, at) {
    const number = button.number && make("b", button.number === button.key ? "no-keys" : "", `${button.number} `);
    const node = make("button", "plain", make("kbd", "", button.key.toUpperCase()), " ", number, button.text);
    node.onclick = this.#sheet.once(() => this.#pick(at, button));
    return node;
  }

  #drawField(row, at, label) {
    const field = Object.assign(make("textarea", "answer"), { rows: 2, value: row.given[at.group], ariaLabel: label });
    field.enterKeyHint = at.row === this.#rows.length - 1 ? "send" : "next";
    field.oninput = () => this.#give(at, field.value);
    field.onfocus = field.onclick = () => this.#point(at);
    return make("div", "", field, make("small", "keys"));
  }
}
