// Saves every open file at the server's request, and replies with the result. shutdown.py is the server side.
// It imports nothing, so it needs no build: JupyterLab asks a prebuilt extension only for `init` and `get`.
(() => {
  const RECONNECT_DELAY_MS = 3000;

  function listenForSaveRequests(app) {
    const socket = new WebSocket(`${app.serviceManager.serverSettings.wsUrl}linreg/saving`);
    socket.onclose = () => setTimeout(listenForSaveRequests, RECONNECT_DELAY_MS, app);
    socket.onmessage = async () => {
      const files = new Set([...app.shell.widgets("main")].map((widget) => widget.context));
      const saves = await Promise.allSettled([...files].filter((file) => file?.model?.dirty).map((file) => file.save()));
      socket.send(saves.every((save) => save.status === "fulfilled") ? "saved" : "failed");
    };
  }

  const plugin = { id: "linreg-saving:plugin", autoStart: true, activate: listenForSaveRequests };
  (window._JUPYTERLAB ??= {})["linreg-saving"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
