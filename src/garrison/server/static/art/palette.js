// Every colour of the page. CSS gets each as a custom property of the same name. Signals never decorate.

export const SURFACES = {
  ink: "#16141c",
  panel: "#22242c",
  border: "#3a3d49",
  text: "#efe8d8",
  dim: "#aaa597",
};

export const SIGNALS = {
  critical: "#ff6152",
  warning: "#ffa03c",
  needs: "#ffec70",
  loaded: "#d9b44a",
  fine: "#5fc9a8",
  relay: "#8fd8ff",
  unknown: "#9aa0aa",
};

export const MATERIALS = {
  cap: "#3a3844",
  face: "#5d5866",
  wood: "#6b4f3a",
  paper: "#e9dfc4",
  skin: "#e6c8a6",
  tan: "#b98a64",
};

export const COATS = {
  claude: "#d9a58a",
  codex: "#e8e6df",
  gemini: "#8f9cf0",
  vibe: "#c98fc4",
  deepseek: "#4f86b8",
  opencode: "#8fb98a",
  other: "#b5ab98",
};

export const PALETTE = { ...SURFACES, ...SIGNALS, ...MATERIALS, ...COATS };

/** @typedef {keyof typeof PALETTE} Colour */
