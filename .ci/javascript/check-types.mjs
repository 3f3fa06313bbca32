// `tsc --checkJs` for the files named on the command line, other than tests.
//
// The command itself also reports on every file that those import, and some of them are in unchecked.txt.

import { fileURLToPath } from "node:url";
import ts from "typescript";

const folder = fileURLToPath(new URL(".", import.meta.url));
const { config } = ts.readConfigFile(`${folder}tsconfig.json`, ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, folder);
const files = process.argv.slice(2).filter((file) => !file.startsWith("tests/"));

const program = ts.createProgram(files, options);
const problems = ts.sortAndDeduplicateDiagnostics(
  files.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file))),
);
process.stdout.write(ts.formatDiagnostics(problems, ts.createCompilerHost(options)));
console.log(`Type-checked ${files.length} files: ${problems.length} problems.`);
process.exitCode = problems.length > 0 ? 1 : 0;
