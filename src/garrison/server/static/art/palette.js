// Every colour of the page. CSS gets each as a custom property of the same name. Signals never decorate.

export const SURFACES = {
  ink: "#16141c",
  panel: "#22242c",
  border: "#3a3d49",
  text: "#efe8d8",
  dim: "#aaa597",
  white: "#ffffff",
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
  outline: "#2e2a33",
  cap: "#3a3844",
  capJoint: "#34323d",
  capLight: "#484553",
  mortar: "#4d4957",
  face: "#5d5866",
  faceLight: "#6f6978",
  woodDeep: "#4d3a2d",
  wood: "#6b4f3a",
  woodMid: "#a8865c",
  woodLight: "#bf9f73",
  ironDark: "#4d535e",
  iron: "#7b828d",
  ironLight: "#a9b0b8",
  paper: "#e9dfc4",
  paperShade: "#bcae90",
  skin: "#e6c8a6",
  tan: "#b98a64",
  hair: "#7d5a43",
  goldDark: "#8f7134",
  gold: "#c9a54e",
  goldLight: "#ecd68a",
  madder: "#774a4b",
  madderLight: "#8f5f58",
  woad: "#4b5d78",
  plum: "#6a5470",
  teal: "#47666a",
  plans: "#6fb4cc",
  leafDeep: "#2f3b2f",
  leafDark: "#3a4936",
  leaf: "#52654a",
  leafLight: "#627655",
  screen: "#1f2a2b",
  phosphor: "#8db89c",
  ember: "#cf7f4c",
  flame: "#f3d9a0",
};

// The ground has no CSS, and each is a base, a variant and a seam.
export const GROUNDS = {
  grass: ["#46523f", "#4c5944", "#414c3b"],
  path: ["#6b6252", "#655c4d", "#5a5346"],
  water: ["#3d4f5c", "#384955", "#55696f"],
  soil: ["#574a3d", "#52453a", "#493e35"],
  oak: ["#8c7458", "#846c52", "#786249"],
  slate: ["#7c7f84", "#75787e", "#6a6d74"],
  brick: ["#8a6f66", "#826860", "#765d56"],
  moss: ["#6f8078", "#687971", "#5e6e67"],
  plate: ["#5f626b", "#5a5d66", "#4f525b"],
};

// What each weather casts over the ground outside the walls, and what falls in it.
export const SKIES = {
  clear: { tint: "#00000000", drop: "#00000000" },
  snow: { tint: "#7f96c838", drop: "#dfe5ee" },
  rain: { tint: "#22365238", drop: "#93a4bd88" },
  thunderstorm: { tint: "#12142e5c", drop: "#9aa3c777" },
  fog: { tint: "#9aa0aa70", drop: "#c2c6ce2e" },
};

export const DRIFT = "#dfe5ee4d";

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
