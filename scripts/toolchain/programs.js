// Finds a program: on the machine if one there serves, else from conda-forge, else says what to install.

const { existsSync, realpathSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { run } = require('../system/processes');
const { SYSTEM_CACHE, installOnce } = require('./cache');

const PATH_FOLDERS = (process.env.PATH ?? '').split(delimiter).filter(Boolean);

const allNamed = (name, folders) => folders.map((folder) => join(folder, name)).filter(existsSync);

async function installFromCondaForge({ name, condaPackage, owner }, micromamba) {
	const [packageName] = condaPackage.split('=');
	const prefix = await installOnce(
		{
			name: `conda-${packageName}`,
			activity: `Installing ${condaPackage} from conda-forge`,
			cache: owner && SYSTEM_CACHE,
		},
		(folder) =>
			run(micromamba, [
				'create',
				'-y',
				'-p',
				folder,
				'--override-channels',
				'-c',
				'conda-forge',
				condaPackage,
			]),
	);
	return join(prefix, 'bin', name);
}

/**
 * Resolves to the program's path. `serves` judges its `--version`, `folders` are searched after
 * PATH, `owner` is the account that will run it, and `advice` says how to get it by hand.
 */
async function findProgram(program) {
	const { name, folders = [], serves = () => true, owner, condaPackage, advice } = program;
	for (const path of allNamed(name, [...PATH_FOLDERS, ...folders])) {
		const version = await run(path, ['--version'], owner).catch(() => undefined);
		if (version !== undefined && serves(version)) return realpathSync(path);
	}

	if (!condaPackage) throw new Error(advice);
	const [micromamba] = allNamed('micromamba', PATH_FOLDERS);
	if (!micromamba)
		throw new Error(`${advice}\nOr put micromamba on PATH, and it is fetched for you.`);
	return installFromCondaForge(program, micromamba).catch((error) => {
		throw new Error(`${error.message}\n\n${advice}`);
	});
}

module.exports = { findProgram };
