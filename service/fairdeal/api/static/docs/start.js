SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null, // the default would send this server's address to an outside site
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false, // it is slow on a reply the size of a proof
});
