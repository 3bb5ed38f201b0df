// The operations of the url suite, for any class that has the standard's interface.

const ATTRIBUTES = "href origin protocol username password host hostname port pathname search hash".split(" ");

/**
 * @param {new (input: string, base?: string) => object} Url
 * @returns {import("plumbline-cli").Binding["operations"]}
 */
export function urlOperations(Url) {
  return {
    // A base of null would be read as the text "null".
    parse: ({ input, base }) => attributes(new Url(input, base ?? undefined)),
    set: ({ href, attribute, value }) => attributes(Object.assign(new Url(href), { [attribute]: value })),
  };
}

/** @param {object} url */
function attributes(url) {
  return Object.fromEntries(ATTRIBUTES.map((name) => [name, Reflect.get(url, name)]));
}
