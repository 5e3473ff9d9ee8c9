import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc", "write"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["web/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({
          property,
          message: "Text must stay text: use h() from dom.js.",
        })),
      ],
      // web/embed.cmake joins the modules by dropping their imports.
      "no-restricted-syntax": [
        "error",
        "ExportDefaultDeclaration",
        "ExportSpecifier",
        "ImportNamespaceSpecifier",
      ],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
