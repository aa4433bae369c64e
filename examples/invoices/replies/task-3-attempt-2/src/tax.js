const PERCENT = { NL: 21, DE: 19 };

export function tax(cents, region) {
  if (!Object.hasOwn(PERCENT, region)) throw new Error(`No tax rate for ${region}`);
  return Math.round((cents * PERCENT[region]) / 100);
}
