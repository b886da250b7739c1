// Runs the Khronos validator on every file in a folder, and fails if any has an error or a warning.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import validator from "gltf-validator";

const WARNING = 1;
const folder = process.argv[2];
const names = readdirSync(folder);
for (const name of names) {
  const bytes = new Uint8Array(readFileSync(join(folder, name)));
  const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
  for (const issue of issues.messages.filter((it) => it.severity <= WARNING)) {
    console.error(`${name} ${issue.pointer}: ${issue.code}: ${issue.message}`);
    process.exitCode = 1;
  }
}
console.log(`validated ${names.length}`);
