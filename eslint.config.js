import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default defineConfig([
  globalIgnores([".tools/", ".venv/", "dist/", "pins/"]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["src/garrison/server/static/**/*.js"],
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({ property, message: "Text enters the page through hud/dom.js." })),
      ],
    },
  },
  // art/, both core/ and the map's land/, life/ and view/ get no globals, which keeps them pure.
  {
    files: ["src/garrison/server/static/{main.js,hud/**/*.js,link/*.js,map/*.js,map/draw/*.js,usage/*.js}"],
    languageOptions: { globals: globals.browser },
  },
  { files: ["eslint.config.js", "tests/page/**/*.js"], languageOptions: { globals: globals.node } },
]);
