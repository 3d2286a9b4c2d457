// Asking the server, and saying in everyday words why it did not answer.

const REFUSALS = {
  408: "The review took too long to send. Check your connection, and try again.",
  413: "That is more than this server takes at once. Shorten the review, or name fewer aspects.",
  503: "The server is busy. Try again in a moment.",
};
const MAX_QUESTION_CHARACTERS = 160;

class Refused extends Error {
  constructor(status) {
    super();
    this.status = status;
  }
}

async function ask(route, { token, signal }, body) {
  if (!/^[!-~]*$/.test(token)) throw new Refused(401); // no token has such characters, and no header can hold them
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(route, { method: body ? "POST" : "GET", headers, signal, body: JSON.stringify(body) });
  if (!response.ok) throw new Refused(response.status);
  return response.json();
}

function explain(error, server, { heading, aspects, token }) {
  if (!(error instanceof Refused)) return "The server cannot be reached. Check that it is running, and try again.";
  if (error.status === 401) return token ? "That is not this server’s token." : "Enter this server’s token.";
  if (error.status !== 400) return REFUSALS[error.status] ?? "The server failed on this review. Try again, or try another.";
  if ([...heading].length > MAX_QUESTION_CHARACTERS) return `Shorten the question to ${MAX_QUESTION_CHARACTERS} characters.`;
  if (!aspects.length) return "Name the aspects to look for, such as “price, service”.";
  if (!server.takes_any_aspect) return `This model knows only these aspects: ${server.aspects.join(", ")}.`;
  return "The model cannot use these aspects. Name each in a few words, with commas between them. The limit is 256 aspects.";
}

/** The verdicts, opinions and statements of one review, or `{ problem }`. `onHealth` hears what the server can do. */
export async function read(form, onHealth) {
  const inputs = { text: form.text, heading: form.heading };
  let server;
  try {
    onHealth((server = await ask("health", form)));
    if (!form.text.trim()) return {};
    const [results, opinions, statements] = await Promise.all([
      ask("predict", form, { inputs, parameters: form.aspects.length ? { aspects: form.aspects } : {} }),
      server.extracts_opinions ? ask("extract", form, { inputs }) : [],
      server.reads_statements ? ask("statements", form, { inputs }) : [],
    ]);
    return { results, opinions, statements };
  } catch (error) {
    return { problem: explain(error, server, form) };
  }
}
