import { h } from "./dom.js";

/** @import { Scene } from "./scene.js" */

/**
 * The name is only the field's default value, so a render never disturbs what has been typed.
 * @param {string} id
 * @param {string} name
 * @param {Scene} scene
 */
export function renameForm(id, name, { act, renaming }) {
  const refusal = renaming?.refusal;
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    act.rename(id, String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("name")));
  };
  const reset = { type: "button", title: "Go back to the generated name", onclick: () => act.rename(id, null) };
  return h(
    "form.rename",
    { key: id, onsubmit },
    h("input", {
      name: "name",
      value: name,
      autocomplete: "off",
      spellcheck: false,
      "aria-label": "Name",
      "aria-invalid": Boolean(refusal),
      "aria-describedby": refusal ? "refusal" : null,
    }),
    h("button.plate", {}, "Save"),
    h("button.quiet", reset, "Reset"),
    h("button.quiet", { type: "button", onclick: act.stopRenaming }, "Cancel"),
    refusal && h("p", { id: "refusal", role: "alert" }, refusal),
  );
}
