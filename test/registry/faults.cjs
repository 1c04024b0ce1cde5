// Preloaded into the command under test, to kill it or fail its writes at a chosen moment.
const fs = require("node:fs");

const { KILL_AFTER_RENAME, FAIL_WRITES_TO, FAIL_WITH = "ENOSPC", NO_HARD_LINKS } = process.env;
const fault = (code, path) => Object.assign(new Error(`${code}: cannot write, open '${path}'`), { code });

function before(name, check) {
  const real = fs[name];
  fs[name] = (...args) => {
    check(...args);
    return real(...args);
  };
}

if (KILL_AFTER_RENAME) {
  const { renameSync } = fs;
  let count = 0;
  fs.renameSync = (from, to) => {
    renameSync(from, to);
    if (!/code-cache/.test(to) && ++count === Number(KILL_AFTER_RENAME)) process.kill(process.pid, "SIGKILL");
  };
}
if (FAIL_WRITES_TO) {
  const refuse = (path) => {
    if (new RegExp(FAIL_WRITES_TO).test(String(path))) throw fault(FAIL_WITH, path);
  };
  before("writeFileSync", refuse);
  before("openSync", (path, flags) => flags === "w" && refuse(path));
}
if (NO_HARD_LINKS) {
  before("linkSync", (path) => {
    throw fault("EPERM", path);
  });
}
