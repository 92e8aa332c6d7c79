// The folder of a team or a run, from its name as people write it. board/names.py has the same rule.

const whole = (pattern, text) => new RegExp(`^(?:${pattern})$`).test(text);

export function plainName(typed, rule) {
  const text = typed.normalize("NFKD").toLowerCase().replace(/^ +| +$/g, "");
  if (whole(rule.shape, text)) return text;
  return text
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[^ -~]/g, (letter) => rule.spellings[letter] ?? letter)
    .replace(/[^a-z0-9._]+/g, "-")
    .replace(/^[-._]+/, "")
    .slice(0, 64)
    .replace(/[-._]+$/, "");
}

/** Returns what to do about a folder's name that cannot be used, or nothing if it can. */
export function nameFault(name, rule) {
  if (!name) return "Give it some Latin letters or digits as well.";
  return whole(rule.reserved, name) ? `No folder can be named “${name}”: choose another name.` : "";
}
