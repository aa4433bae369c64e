export function page(list, number, size) {
  const pages = Math.floor(list.length / size);
  return { items: list.slice(number * size, (number + 1) * size), number, pages };
}
