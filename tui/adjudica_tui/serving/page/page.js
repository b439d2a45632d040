// What textual-serve's terminal lacks: the time of each key, word of a slow line, and reconnecting.
"use strict";

const SLOW_MS = 1000, LOST_MS = 20000, RETRY_MS = 2000, HELD_MS = 50;
const REVOKED = 4003, FIRST_OWN_CODE = 4000;
const LOST = "The connection is lost. What was saved is safe, and this page will go on trying.";
const GONE = "This link no longer works. Ask your supervisor for yours.";
const [terminal, slow, notice, words, reopen] =
  ["terminal", "slow", "notice", "words", "reopen"].map((id) => document.getElementById(id));

function showNotice(text, canReopen) {
  words.textContent = text;
  [notice.hidden, reopen.hidden, slow.hidden] = [false, !canReopen, true];
  terminal.remove();
}

function takeKeys() {
  terminal.querySelector("textarea")?.focus();
}

// A tab in the background waits, as it would take the work from the one that the judge is using.
async function retry() {
  const asking = document.hidden ? null : fetch(location.pathname, {
    method: "HEAD", signal: AbortSignal.timeout(LOST_MS),
  });
  const response = await asking?.catch(() => null);
  if (response?.ok) location.reload();
  else if (response?.status === 403) showNotice(GONE, false);
  else setTimeout(retry, RETRY_MS);
}

window.WebSocket = class extends WebSocket {
  #opened = 0;
  #pressed = 0;
  #timers = [];
  #hasEnded = false;

  constructor(url) {
    super(url);
    this.addEventListener("open", () => { this.#opened = performance.now(); });
    this.addEventListener("message", ({ data }) => this.#receive(data));
    this.addEventListener("close", ({ code, reason }) => this.#end(code, reason));
  }

  // The server tells held keys from meant ones by when they were typed, not by when they arrive.
  send(text) {
    if (this.readyState !== WebSocket.OPEN) return;
    const message = JSON.parse(text);
    if (message[0] !== "stdin") return super.send(text);
    if (!notice.hidden) return;  // There is nothing yet that a key could be meant for.
    super.send(JSON.stringify([...message, (this.#timeOf(window.event) - this.#opened) / 1000]));
    if (this.#timers.length) return;
    super.send(JSON.stringify(["ping", String(Date.now())]));
    this.#timers = [
      setTimeout(() => { slow.hidden = false; }, SLOW_MS),
      setTimeout(() => this.#end(0, ""), LOST_MS),
    ];
  }

  // On a stalled line a key would land on an item that nobody has seen. So it is dated as a held
  // one is, which can type text and cannot decide.
  #timeOf(event) {
    const typed = event instanceof UIEvent ? event.timeStamp : performance.now();
    if (event?.type === "mousemove") return typed;
    this.#pressed = slow.hidden ? typed : Math.min(typed, this.#pressed + HELD_MS);
    return this.#pressed;
  }

  #receive(data) {
    if (this.#hasEnded) return;
    if (typeof data === "string") {
      this.#timers.splice(0).forEach(clearTimeout);
      slow.hidden = true;
    } else if (!notice.hidden) {
      notice.hidden = true;
      takeKeys();
    }
  }

  #end(code, reason) {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#timers.forEach(clearTimeout);
    this.close();
    showNotice(reason || LOST, code >= FIRST_OWN_CODE && code !== REVOKED);
    if (code < FIRST_OWN_CODE) setTimeout(retry, RETRY_MS);
  }
};

terminal.dataset.sessionWebsocketUrl = `${location.origin.replace("http", "ws")}${location.pathname}/ws`;
reopen.addEventListener("click", () => location.reload());
addEventListener("click", takeKeys);  // One in the margin would leave the keys with nobody.

// The terminal would swallow the browser's keys to copy, paste, reload and zoom.
addEventListener("keydown", (event) => {
  const letter = String.fromCharCode(event.keyCode);  // It is a Latin one in any layout.
  const isShortcut = "CVR".includes(letter) || /^[0=+-]$/.test(event.key);
  if ((isShortcut && (event.ctrlKey || event.metaKey)) || event.key === "F5") event.stopPropagation();
}, true);

// The terminal measures its cells once, so the font must be there first.
const openTerminal = window.onload;
window.onload = () => document.fonts.load("16px 'Roboto Mono'").finally(openTerminal);
