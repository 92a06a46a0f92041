// For ghidra_peer.py: decompiles the functions at the addresses in one file into another, each
// followed by a form feed.
import ghidra.app.decompiler.DecompInterface;
import ghidra.app.decompiler.DecompileOptions;
import ghidra.app.decompiler.DecompileResults;
import ghidra.app.script.GhidraScript;
import ghidra.app.util.opinion.ElfLoader;
import ghidra.program.model.listing.Function;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

public class PrintFunctions extends GhidraScript {
    @Override
    public void run() throws Exception {
        DecompInterface decompiler = new DecompInterface();
        decompiler.setOptions(new DecompileOptions());
        decompiler.openProgram(currentProgram);
        Long linked = ElfLoader.getElfOriginalImageBase(currentProgram);
        long shift = linked == null ? 0 : currentProgram.getImageBase().getOffset() - linked;
        try (PrintWriter out = new PrintWriter(getScriptArgs()[1])) {
            for (String line : Files.readAllLines(Path.of(getScriptArgs()[0]))) {
                Function function = getFunctionAt(toAddr(Long.parseLong(line, 16) + shift));
                if (function == null)
                    continue;
                DecompileResults results = decompiler.decompileFunction(function, 60, monitor);
                if (results.decompileCompleted())
                    out.print(results.getDecompiledFunction().getC() + "\f");
            }
        } finally {
            decompiler.dispose();
        }
    }
}
