import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { ignores: ["**/site/*.js"], languageOptions: { globals: globals.node } },
  // The site's files are joined into one script.
  { files: ["**/site/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  // Its tests send functions to the page.
  { files: ["**/browser/*.mjs"], languageOptions: { globals: globals.browser } },
];
