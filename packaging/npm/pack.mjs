// Packs a binary for this system, or with no binary the package that users name: pack.mjs FOLDER [BINARY]
import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const NAME = "plumbline-cli";
const SYSTEMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];

const [out, binary] = process.argv.slice(2);
if (!out) throw new Error("usage: pack.mjs FOLDER [BINARY]");
const root = fileURLToPath(new URL("../..", import.meta.url));
const version = /^version = "(.*)"/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"))?.[1];
const program = binary ?? join(root, "packaging/npm/plumbline.cjs");
const own = binary
  ? { name: `${NAME}-${process.platform}-${process.arch}`, os: [process.platform], cpu: [process.arch] }
  : {
      name: NAME,
      bin: { plumbline: "plumbline.cjs" },
      optionalDependencies: Object.fromEntries(SYSTEMS.map((system) => [`${NAME}-${system}`, version])),
    };
const description = "The plumbline command: run conformance suites against implementations in any language";

const folder = mkdtempSync(join(tmpdir(), "plumbline-"));
try {
  for (const file of [program, ...["README.md", "LICENSE-MIT", "LICENSE-APACHE"].map((name) => join(root, name))]) {
    copyFileSync(file, join(folder, basename(file)));
  }
  chmodSync(join(folder, basename(program)), 0o755);
  const manifest = { ...own, version, description, license: "MIT OR Apache-2.0" };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  mkdirSync(out, { recursive: true });
  const env = { ...process.env, npm_config_pack_destination: resolve(out) };
  execSync("npm pack --silent", { cwd: folder, env, stdio: "inherit" });
} finally {
  rmSync(folder, { recursive: true });
}
