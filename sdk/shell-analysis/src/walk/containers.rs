//! Commands run inside containers.

use super::{Stdin, Walker};
use crate::limits::MAX_MOUNTS;
use crate::{Error, Machine, Mount, Options, Result, Word, path};

const VALUED: &str = "-H -c -e -f -h -l -m -n -p -u -v -w --add-host --cap-add --cap-drop \
    --container --context --cpus --device --dns --entrypoint --env --env-file --expose --file \
    --gpus --group-add --host --hostname --image --index --ipc --kubeconfig --label --link \
    --log-driver --memory --mount --name --namespace --net --network --pid --platform --profile \
    --project-directory --project-name --publish --pull --restart --security-opt --shm-size \
    --tmpfs --ulimit --user --volume --volumes-from --workdir";

impl Walker<'_, '_> {
    pub(super) fn container(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let mut is_compose = match program {
            "docker" | "podman" | "nerdctl" | "kubectl" | "oc" | "lxc" | "incus" => false,
            "docker-compose" | "podman-compose" => true,
            _ => return Ok(false),
        };
        let mut words = Options::leading(args, VALUED).1;
        if let [group, rest @ ..] = words
            && matches!(group.as_str(), "compose" | "container")
        {
            is_compose = group == "compose";
            words = Options::leading(rest, VALUED).1;
        }
        let [action, rest @ ..] = words else {
            return Ok(false);
        };
        let ("exec" | "rsh" | "run", (options, [_target, words @ ..])) =
            (action.as_str(), Options::leading(rest, VALUED))
        else {
            return Ok(false);
        };
        let words = match options.value("--entrypoint") {
            Some(entrypoint) => &[&[entrypoint.to_owned()], words].concat(),
            None => Options::leading(words, VALUED).1,
        };
        let machine = if action == "run" && !is_compose {
            Machine::NewContainer(self.mounts(&options)?)
        } else {
            Machine::Container
        };
        let cwd = options.value("-w --workdir").unwrap_or(Machine::WORKDIR);
        self.elsewhere(machine, cwd, |walker| walker.run(words, stdin))?;
        Ok(true)
    }

    fn mounts(&self, options: &Options) -> Result<Vec<Mount>> {
        let volumes = options.values("-v --volume").into_iter();
        let volumes = volumes.filter(|volume| !volume.ends_with(":ro"));
        let volumes = volumes.filter_map(|volume| {
            let colon = volume.rfind(":/")?;
            Some((&volume[..colon], volume[colon + 1..].split(':').next()?))
        });
        let mounts = options.values("--mount").into_iter().filter_map(|mount| {
            let field = |names: &[&str]| {
                let mut fields = mount.split(',').filter_map(|field| field.split_once('='));
                fields.find_map(|(name, value)| names.contains(&name).then_some(value))
            };
            field(&["source", "src"]).zip(field(&["target", "dst", "destination"]))
        });
        let cwd = self.variable("PWD");
        let locate = |(outside, inside): (&str, &str)| {
            let is_path = outside.contains('/') || outside.starts_with('.');
            let folder = if is_path { &cwd } else { "/var/lib/docker/volumes" };
            Mount { inside: Word::from_marked(inside), outside: Word::from_marked(&path::join(folder, outside)) }
        };
        let mounts: Vec<_> = volumes.chain(mounts).take(MAX_MOUNTS + 1).map(locate).collect();
        if mounts.len() > MAX_MOUNTS { Err(Error::TooManyMounts) } else { Ok(mounts) }
    }
}
