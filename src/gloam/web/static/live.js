// Keeping the page in step with the table: by a stream of changes while that is heard, and else by asking.
(() => {
  const POLL_MS = 1000;
  const KNOCK_MS = 3000;
  const FIRST_WORD_MS = 5000;
  const SILENCE_MS = 12_000; // the server sends a beat every 5 seconds
  const REST_MS = { cut: 2000, silent: 60_000 }; // before the stream is tried again
  const byId = (id) => document.getElementById(id);
  const stream = byId("stream");

  // A link may open the table again, as when making its character an NPC is undone.
  if (document.querySelector("[data-shut-out]") && location.pathname.startsWith("/at/")) {
    const knock = () => fetchWhole("news", { headers: { "HX-Request": "true" } }).then(({ ok }) => ok && location.reload(), () => {});
    setInterval(() => document.hidden || knock(), KNOCK_MS);
  }
  if (!stream) return;
  const whole = "whole" in stream.dataset ? "whole" : "";
  let source, timer;
  let [heard, polling, seen] = [false, false, ""];
  let { drawn = "" } = stream.dataset; // while the table is as the page came with it, the stream need not send it

  async function draw(text, changed) {
    drawn = "";
    await pointerReleased();
    byId("offline").hidden = true;
    if (text) await htmx.swap({ text, sourceElement: stream, target: stream, swap: "none" });
    if (changed) htmx.trigger(stream, "changed");
  }

  function hangUp() {
    source?.abort();
    clearTimeout(timer);
    heard = false;
  }

  function rest(ms) {
    hangUp();
    timer = setTimeout(listen, ms);
  }

  // `EventSource` cannot send a token, which a page in another site's frame must.
  async function readEvents(address, signal, take) {
    const response = await (window.fetchByBearer ?? fetch)(address, { signal, headers: { Accept: "text/event-stream" } });
    const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
    for (let piece, unread = ""; response.ok && !(piece = await reader.read()).done;) {
      const events = (unread + decoder.decode(piece.value, { stream: true })).split("\r\n\r\n");
      unread = events.pop();
      for (const lines of events.map((event) => event.split("\r\n"))) {
        const field = (start) => lines.filter((line) => line.startsWith(start)).map((line) => line.slice(start.length)).join("\n");
        take(field("event: "), field("data: "));
      }
    }
  }

  // A proxy that buffers holds back the end of what was sent, so parts wait for the word that follows them.
  function listen() {
    hangUp();
    let [parts, claimed] = ["", drawn];
    const expectWithin = (ms) => {
      clearTimeout(timer);
      timer = setTimeout(() => rest(REST_MS.silent), ms);
    };
    const hear = (type, data) => {
      if (type === "revoked") return shutOut();
      if (!type) return void (parts += data);
      if (claimed !== drawn) return listen(); // polling has drawn another table meanwhile
      [heard, seen, claimed] = [true, "", ""];
      expectWithin(SILENCE_MS);
      draw(parts, type === "changed");
      parts = "";
    };
    expectWithin(FIRST_WORD_MS);
    const { signal } = source = new AbortController();
    const cut = () => signal.aborted || rest(REST_MS.cut);
    readEvents(`live?${whole}&drawn=${drawn}`, signal, hear).then(cut, cut);
  }

  async function poll() {
    if (heard || polling || document.hidden) return;
    polling = true;
    try {
      const response = await fetchWhole(`news?seen=${seen}&${whole}`, { headers: { "HX-Request": "true" } });
      const text = await response.text();
      if (response.status === 401) return shutOut();
      if (heard) return; // the stream has said something newer
      seen = response.headers.get("Gloam-Seen") ?? "";
      if (response.ok) return await draw(text, Boolean(text));
      const refusal = new DOMParser().parseFromString(text, "text/html").querySelector("p");
      Object.assign(byId("fault"), { hidden: false, textContent: refusal.textContent });
    } catch {
      byId("offline").hidden = heard;
    } finally {
      polling = false;
    }
  }

  // A browser opens only six connections to a server, so the tab that was used last has its one stream.
  // A panel is in view while another window is in use, so panels share a second one.
  const shared = window.fetchByBearer ? "panel-stream" : "stream";
  function takeStream() {
    if (document.hidden) return hangUp();
    stored.inBrowser.set(shared, Math.random());
    if (!heard) listen();
  }
  addEventListener("storage", ({ key }) => key === shared && hangUp());
  addEventListener("focus", takeStream);
  document.addEventListener("visibilitychange", takeStream);
  document.addEventListener("done", poll);
  // A part that could not draw itself again is told once more.
  document.addEventListener("missed", () => {
    seen = "";
    if (heard) rest(REST_MS.cut);
  });
  setInterval(poll, POLL_MS);
  takeStream();
})();
