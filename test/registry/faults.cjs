// Preloaded into the command under test, to kill it or fail its writes at a chosen moment.
const fs = require("node:fs");

const {
  KILL_AFTER_RENAME,
  KILL_COUNTS = "",
  FAIL_WRITES_TO,
  FAIL_WITH = "ENOSPC",
  FULL_UNTIL_GONE,
  NO_HARD_LINKS,
  READ_ONLY,
} = process.env;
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
    const counts = to.endsWith(KILL_COUNTS) && !to.includes("code-cache");
    if (counts && ++count === Number(KILL_AFTER_RENAME)) process.kill(process.pid, "SIGKILL");
  };
}
if (FAIL_WRITES_TO) {
  const refuse = (path) => {
    if (new RegExp(FAIL_WRITES_TO).test(String(path))) throw fault(FAIL_WITH, path);
  };
  before("writeFileSync", refuse);
  before("openSync", (path, flags) => flags === "w" && refuse(path));
}
if (FULL_UNTIL_GONE) {
  before("mkdirSync", (path) => {
    if (fs.existsSync(FULL_UNTIL_GONE)) throw fault("ENOSPC", path);
  });
}
if (READ_ONLY) {
  const refuseWith = (code) => (path) => {
    if (String(path).startsWith(READ_ONLY)) throw fault(code, path);
  };
  for (const name of ["accessSync", "writeFileSync", "appendFileSync"]) before(name, refuseWith("EROFS"));
  // What Node reports for a recursive mkdir on a read-only disk.
  before("mkdirSync", refuseWith("ENOENT"));
}
if (NO_HARD_LINKS) {
  before("linkSync", (path) => {
    throw fault("EPERM", path);
  });
}
