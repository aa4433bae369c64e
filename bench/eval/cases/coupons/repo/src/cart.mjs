/** An item is `{cents, quantity}`. */
export function subtotal(items) {
  return items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
}

export function total(items) {
  return subtotal(items);
}
