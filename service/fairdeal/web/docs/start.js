SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null, // the default would send this server's address to an outside site
  defaultModelsExpandDepth: 0,
});
