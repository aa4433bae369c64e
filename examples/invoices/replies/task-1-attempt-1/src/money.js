export function sum(amounts) {
  return amounts.reduce((total, cents) => total + cents, 0);
}

export function format(cents) {
  return (cents / 100).toFixed(2);
}
