import { serve } from "./server.ts";

try {
  const { url } = await serve(Number(process.env.PORT ?? 8080));
  console.log(`The playground is at ${url} until you press Ctrl-C.`);
} catch (error) {
  console.error(`web: ${error}\nSet PORT to choose another port.`);
  process.exitCode = 1;
}
