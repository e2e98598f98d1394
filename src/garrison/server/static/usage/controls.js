// The filters: which days, and whose usage.

import { COATS } from "../art/palette.js";
import { vendorName } from "../core/words.js";
import { h } from "../hud/dom.js";
import { addressWith, choose, vendorsOf } from "./choice.js";
import { switches } from "./parts.js";

/** @import { Choice } from "./choice.js" */

const RANGES = { Today: "today", "7 days": "7d", "30 days": "30d", "90 days": "90d", "All time": "" };
const VENDORS = Object.keys(COATS).filter((vendor) => vendor !== "other");

/** @param {Choice} choice */
export function controls(choice) {
  const chosen = vendorsOf(choice);
  /** @param {string} vendor */
  const toggled = (vendor) => VENDORS.filter((each) => chosen.includes(each) !== (each === vendor)).join(",");
  return [
    switches(
      "Days",
      Object.entries(RANGES).map(([text, since]) => [
        text,
        choice.since === since && !choice.until,
        () => choose({ since, until: "" }),
      ]),
    ),
    h("div.dates", {}, dayField("From", "since"), dayField("To", "until")),
    switches("Vendors", [
      ["All vendors", chosen.length === 0, () => choose({ vendors: "" })],
      ...VENDORS.map(
        /** @returns {[string, boolean, () => void]} */
        (vendor) => [vendorName(vendor), chosen.includes(vendor), () => choose({ vendors: toggled(vendor) })],
      ),
    ]),
  ];
}

/**
 * @param {HTMLElement} home
 * @returns {(days: Record<string, string | null>) => void} Fills in the fields, but for one that is being typed in.
 */
export function followDayFields(home) {
  home.addEventListener("change", ({ target }) => {
    // Each digit of a year is a change, and Back should not have to undo them one by one.
    if (target instanceof HTMLInputElement) location.replace(addressWith({ [target.name]: target.value }));
  });
  return (days) => {
    for (const field of home.querySelectorAll("input")) {
      if (field !== document.activeElement) field.value = days[field.name] ?? "";
    }
  };
}

/**
 * @param {string} label
 * @param {string} name
 */
function dayField(label, name) {
  return h("label", {}, label, h("input", { type: "date", name, max: "9999-12-31" }));
}
