import { fillInNewDeal } from "./newest-deal.js";

const ui = SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null, // the default would send this server's address to an outside site
  defaultModelsExpandDepth: 0,
  tryItOutEnabled: true,
  responseInterceptor(reply) {
    fillInNewDeal(ui, reply);
    return reply;
  },
});
