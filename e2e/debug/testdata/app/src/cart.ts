type Cart = { items: { price: number }[] };

export function total(cart: Cart) {
  return cart.items.reduce((sum, item) => sum + item.price, 0);
}

export function rebuildIndex() {
  const end = performance.now() + 400;
  while (performance.now() < end);
}
