// The form that sets a bucket's state, original, link and notes.
import { h, show } from "./dom.js";
import { STATES } from "./rows.js";
import { isSnapshot, sendMark } from "./source.js";
import { card } from "./widgets.js";

// It is kept only while the page is open.
let lastToken = "";

/** @param {string} text @param {HTMLElement} control */
function labelled(text, control) {
  control.id = `triage-${text.toLowerCase().replaceAll(" ", "-")}`;
  return h("div", "field", h("label", { for: control.id }, text), control);
}

function triageControls() {
  const controls = {
    state: h(
      "select",
      "",
      STATES.map((state) => h("option", "", state)),
    ),
    duplicate_of: h("input", { list: "originals", placeholder: "An ID, or its start", autocomplete: "off" }),
    link: h("input", { type: "url", placeholder: "https://… of the report to the vendor" }),
    note: h("textarea", { rows: 2 }),
    token: h("input", { type: "password", autocomplete: "off", pattern: "[!-~]*" }),
  };
  controls.token.value = lastToken;
  return controls;
}

/**
 * Only what the user changed, so that what someone else saved meanwhile stays.
 * @param {ReturnType<typeof triageControls>} controls @param {Bucket} bucket @returns {Mark}
 */
function markOf({ state, duplicate_of, link, note }, bucket) {
  const original = state.value === "duplicate" ? duplicate_of.value.trim() : "";
  const isMoved = state.value !== bucket.state || original !== bucket.duplicate_of;
  return {
    ...(isMoved && { state: state.value, duplicate_of: original }),
    ...(link.value !== bucket.link && { link: link.value }),
    ...(note.value.trim() && { note: note.value }),
  };
}

/** @param {(bucket: Bucket) => void} onSaved */
export function triageForm(onSaved) {
  /** @type {Bucket | undefined} */
  let shown;
  const controls = triageControls();
  const originalField = labelled("Duplicate of", controls.duplicate_of);
  const tokenField = labelled("Token", controls.token);
  const originals = h("datalist", { id: "originals" });
  const outcome = h("span", { role: "status" });
  const save = h("button", "primary", "Save");
  const form = h(
    "form",
    "",
    labelled("State", controls.state),
    originalField,
    originals,
    labelled("Link", controls.link),
    labelled("Add a note", controls.note),
    tokenField,
    h("div", "actions", save, outcome),
  );
  const readOnly = h(
    "p",
    "muted",
    isSnapshot ? "This is an export, and cannot be changed." : "This server is read-only.",
  );

  function showOriginalField() {
    controls.duplicate_of.required = controls.state.value === "duplicate";
    originalField.hidden = !controls.duplicate_of.required;
  }

  /** @param {Bucket} bucket @param {boolean} keepsEdits */
  function takeValues(bucket, keepsEdits) {
    for (const name of /** @type {const} */ (["state", "duplicate_of", "link"])) {
      if (!keepsEdits || !shown || controls[name].value === shown[name]) controls[name].value = bucket[name];
    }
    shown = bucket;
    showOriginalField();
  }

  form.addEventListener("input", () => {
    show(outcome);
    showOriginalField();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!shown || save.ariaDisabled) return;
    save.ariaDisabled = "true";
    lastToken = controls.token.value;
    try {
      const saved = await sendMark(shown.id, markOf(controls, shown), lastToken);
      controls.note.value = "";
      takeValues(saved, false);
      show(outcome, h("span", "good-text", "Saved"));
      onSaved(saved);
    } catch (error) {
      show(outcome, h("span", "bad-text", `Not saved: ${/** @type {Error} */ (error).message}`));
    }
    save.ariaDisabled = null;
  });

  /** @param {Bucket} bucket @param {Health} health */
  function reflect(bucket, health) {
    form.hidden = health.writes !== "open" && health.writes !== "token";
    readOnly.hidden = !form.hidden;
    tokenField.hidden = health.writes !== "token";
    show(
      originals,
      bucket.similar.map((row) => h("option", { value: row.id }, row.title)),
    );
    takeValues(bucket, true);
  }
  return { element: card("Triage", null, form, readOnly), reflect };
}
