// Counts made-up words in a map, and sorts them: V8 starts, interprets, and compiles code of its own.
const counts = new Map();
let seed = 1;
for (let i = 0; i < 300000; i++) {
  seed = (seed * 75 + 74) % 65537;
  const word = (seed % 5000).toString(36);
  counts.set(word, (counts.get(word) ?? 0) + 1);
}
console.log([...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))[0].join(" "));
