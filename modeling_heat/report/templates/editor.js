// The controls that correct a text's verdicts. Labels are buttons, not menus, so that no stray key saves one.

const labelTitle = (label) => (label === NOT_MENTIONED ? "not mentioned" : label);

function labelButtons(name, title, labels, chosen, choose) {
  const buttons = labels.map((label) =>
    button(`${name} ${label}`, labelTitle(label), () => choose(label), { ariaPressed: chosen && label === chosen }),
  );
  return element("span", { className: "labels", role: "group", ariaLabel: title }, ...buttons);
}

let adders = 0;

/** A name is saved when a label is pressed. Until then it is a draft, of which the page warns. */
function aspectAdder(text, index) {
  const fault = element("b", { className: "fault", role: "alert" });
  const id = `aspects-${++adders}`;
  const input = element("input", { name: `${index} add`, dir: "auto", autocomplete: "off", value: drafts.get(keyOf(text)) ?? "" });
  input.setAttribute("list", id);
  input.oninput = () => {
    if (input.value.trim()) drafts.set(keyOf(text), input.value);
    else drafts.delete(keyOf(text));
    fault.textContent = "";
    showWork();
  };
  input.onkeydown = ({ key }) => {
    if (key === "Enter") fault.textContent = nameFault(textKey(input.value)) || "Now choose its label.";
  };
  const add = (label) => {
    const name = textKey(input.value);
    fault.textContent = nameFault(name);
    if (fault.textContent) return input.focus();
    drafts.delete(keyOf(text));
    input.value = "";
    showWork();
    correct(text, knownAspects.find((known) => aspectKey(known) === aspectKey(name)) ?? name, label);
  };
  const missing = knownAspects.filter((aspect) => !aspectsOf(text).includes(aspect));
  return element(
    "div",
    {},
    element("label", {}, "Add a missed aspect", input),
    element("datalist", { id }, ...missing.map((name) => new Option(name))),
    labelButtons(`${index} add`, "The added aspect’s label", about.labels, null, add),
    fault,
  );
}

function verdictEditor(text, index) {
  const rows = aspectsOf(text).map((aspect) => {
    const choose = (label) => correct(text, aspect, label);
    const buttons = labelButtons(`${index} label ${aspect}`, aspect, [...about.labels, NOT_MENTIONED], currentLabel(text, aspect), choose);
    return element("div", {}, element("bdi", {}, aspect), buttons);
  });
  return element("div", { className: "editor" }, ...rows, aspectAdder(text, index));
}
