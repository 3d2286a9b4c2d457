// Sends each chosen file to the server. Gradio's own upload would change file names, and show them as markup in errors.

const input = element.querySelector("input");

async function send(file) {
  if (file.size > input.dataset.maxBytes) return [`${file.name} ${input.dataset.tooLarge}`, false];
  try {
    const response = await fetch(`work/exports?name=${encodeURIComponent(file.name)}`, { method: "PUT", body: file });
    return [(await response.json()).message, response.ok];
  } catch {
    return [`${file.name} could not be added. Check that it is a file, and that the app is running.`, false];
  }
}

async function add(files) {
  const lines = element.querySelector("#added");
  lines.replaceChildren();
  for (const file of files) {
    const line = lines.appendChild(document.createElement("p"));
    line.textContent = `Reading ${file.name}…`;
    const [message, isAdded] = await send(file);
    line.textContent = message;
    line.classList.toggle("fault", !isAdded);
    trigger("change");
  }
  input.value = ""; // so that the same file can be chosen again
}

input.addEventListener("change", () => add([...input.files]));
element.addEventListener("dragover", (event) => event.preventDefault());
element.addEventListener("drop", (event) => {
  event.preventDefault();
  add([...event.dataTransfer.files]);
});
