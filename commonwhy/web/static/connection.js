// How a page talks to the server. gradio_patches.py puts this before Gradio's own scripts.
(() => {
  // The browser knows the page's public address. Behind a proxy, the server can only guess it.
  window.gradio_config.root = new URL(".", location).href.slice(0, -1);

  // Gradio posts each call, and reads all answers from one stream. On a busy machine it can open
  // that stream after the last answer, which takes up one of the browser's six connections for
  // good, or believe that a closed one is open, and then shows no answer again. So Gradio is given
  // a stream that never ends, and a real one is open for just as long as a call is unanswered.
  const unanswered = new Set();
  const answeredEarly = new Set();
  let address, toGradio, fromServer;

  function pass(message) {
    toGradio?.enqueue(new TextEncoder().encode(`data: ${JSON.stringify(message)}\n\n`));
  }

  function hangUp() {
    fromServer.close();
    fromServer = null;
  }

  function listen() {
    if (fromServer || !toGradio || !unanswered.size) return;
    fromServer = new EventSource(address);
    fromServer.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.msg === "close_stream") {
        hangUp();
        return listen();
      }
      if (message.msg === "process_completed" && !unanswered.delete(message.event_id)) {
        answeredEarly.add(message.event_id);
      }
      pass(message);
    };
    fromServer.onerror = () => {
      hangUp();
      // Gradio then says so, and loads the page again once the server is back.
      if (unanswered.size) pass({ msg: "broken_connection", message: "The connection was lost." });
      unanswered.clear();
    };
  }

  const browserFetch = window.fetch.bind(window);
  window.fetch = async (request, options) => {
    const url = String(request.url ?? request);
    if (url.includes("/gradio_api/queue/data?")) {
      let own;
      const stream = new ReadableStream({
        start: (controller) => void (toGradio = own = controller),
        // Gradio stops reading when the visitor leaves, while answers may still arrive.
        cancel() {
          if (toGradio === own) toGradio = null;
        },
      });
      address = url;
      listen();
      return new Response(stream);
    }
    const response = await browserFetch(request, options);
    if (response.ok && url.includes("/gradio_api/queue/join")) {
      const { event_id: call } = await response.clone().json();
      if (!call) throw new Error("Gradio's queue gave no event_id, which connection.js relies on.");
      if (!answeredEarly.delete(call)) unanswered.add(call);
      listen();
    }
    return response;
  };
})();
