/** Computes once for each object, such as a snapshot, what many changes ask of it. */
export function oncePer<Owner extends object, T>(compute: (owner: Owner) => T): (owner: Owner) => T {
  const known = new WeakMap<Owner, T>();
  return (owner) => {
    if (!known.has(owner)) known.set(owner, compute(owner));
    return known.get(owner)!;
  };
}
