const MOST_REMEMBERED = 5000;

/** A function of one text that remembers its results. A fleet has the same keys and scripts in every cluster. */
export function remembered<T>(compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size >= MOST_REMEMBERED) results.clear();
      result = compute(text);
      results.set(text, result);
    }
    return result;
  };
}
