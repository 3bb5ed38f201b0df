// Packs a binary for this system, or with no binary the package that users name: pack.mjs FOLDER [BINARY]
import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [out, binary] = process.argv.slice(2);
if (!out) throw new Error("usage: pack.mjs FOLDER [BINARY]");
const root = fileURLToPath(new URL("../..", import.meta.url));
const source = join(root, "framework/node");
const version = /^version = "(.*)"/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"))?.[1];
const common = { ...JSON.parse(readFileSync(join(source, "package.json"), "utf8")), version };

/**
 * Neither package names the other, since no registry has them.
 * @param {string} folder
 * @param {string} program
 */
function packBinary(folder, program) {
  copyFileSync(program, join(folder, basename(program)));
  chmodSync(join(folder, basename(program)), 0o755);
  const { platform, arch } = process;
  const libc = readFileSync(program).includes("GLIBC_2.") ? "glibc" : "musl";
  return {
    name: `${common.name}-${platform}-${arch}`,
    version,
    description: `The plumbline command for ${platform} on ${arch}`,
    license: common.license,
    os: [platform],
    cpu: [arch],
    libc: platform === "linux" ? [libc] : undefined,
  };
}

const folder = mkdtempSync(join(tmpdir(), "plumbline-"));
try {
  for (const name of ["README.md", "LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(join(root, name), join(folder, name));
  if (!binary) cpSync(source, folder, { recursive: true });
  const manifest = binary ? packBinary(folder, binary) : common;
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  mkdirSync(out, { recursive: true });
  const env = { ...process.env, npm_config_pack_destination: resolve(out) };
  execSync("npm pack --silent", { cwd: folder, env, stdio: "inherit" });
} finally {
  rmSync(folder, { recursive: true });
}
