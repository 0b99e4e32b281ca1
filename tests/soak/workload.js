// Files through the thread pool, a socket and child processes. Prints a digest of what came back.
const { execFileSync } = require('child_process');
const { once } = require('events');
const files = require('fs/promises');
const net = require('net');
const digest = require('crypto').createHash('sha256');

async function throughFile(number) {
  for (let round = 0; round < 100; round++) await files.appendFile(`file${number}`, `${round} `);
  const text = await files.readFile(`file${number}`);
  await files.unlink(`file${number}`);
  return text;
}

async function main() {
  for (const text of await Promise.all([...Array(20).keys()].map(throughFile))) digest.update(text);
  const server = net.createServer(peer => peer.pipe(peer)).listen('echo.sock');
  await once(server, 'listening');
  const client = net.connect('echo.sock');
  for (let round = 0; round < 5000; round++) {
    client.write(`${round}`);
    digest.update((await once(client, 'data'))[0]);
    if (round % 1000 === 0) digest.update(execFileSync('echo', [`${round}`]));
  }
  client.end();
  server.close();
  console.log(digest.digest('hex'));
}

main();
